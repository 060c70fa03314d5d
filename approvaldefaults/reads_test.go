package approvaldefaults_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

// Each line of these is an id, a path and a summary.
const (
	readsThatAct = `deleteUser|/a|
		deleteSearchHistory|/a|
		UsersController_remove|/users/{id}|
		Users_ResetPassword|/a|
		users.delete|/a|
		cancelOrderUsingGET_1|/a|
		send_mail_mail__id__get|/mail/{id}|
		GET_DeleteVolume|/#Action=DeleteVolume|
		|/?Action=BundleInstance|
		|/api.php?action=purge|
		apps_uninstall|/apps.uninstall|
		views_publish|/views.publish|
		files_remote_share|/files.remote.share|Share a remote file into a channel.
		database-generate-credentials|/database/creds/{name}|
		mq-request-credentials|/mq/creds/{name}|
		connectCoreV1GetNamespacedPodExec|/pods/{name}/exec|connect GET requests to exec of Pod
		connectCoreV1HeadNodeProxyWithPath|/nodes/{name}/proxy/{path}|
		getUserLogout|/user/logout|
		logOut|/a|
		|/users/{id}/activate|
		|/users/delete/{id}|
		|/jobs/{id}:cancel|
		|/unsubscribe.php|
		setStatus|/a|
		closeTicket|/a|
		verifyEmail|/a|
		getFaucet|/faucet|<p>Withdraws coins to an address.</p>
		|/a|This endpoint will permanently delete the account.
		|/a|[Beta] Sends mail
		jobFailed|/jobs/{id}/failed|Report that a job has failed
		|/alive|Use this method to signal that a worker is alive
		users_deactivate_retrieve|/users/{id}/deactivate/|
		users_delete_read|/users/{id}/delete/|
		accounts_logout_list|/accounts/logout/|Logs out the current user
		orders_refund_retrieve|/orders/{id}/refund/|
		viewDelete|/views/{id}/delete|Delete a view
		export_cancel|/exports/{id}/cancel|Cancel an export
		watch_stop|/watch/stop|Stop watching
		search.reindex|/search/reindex|
		show|/sessions/destroy|Destroy the session
		checkOutBook|/books/{id}/out|Checks out a book
		findOrCreateUser|/a|
		fetchAndDelete|/a|
		getCart|/cart|Get or create a cart
		sendSms|/send|Returns the id of the sent message
		getJobCancel|/jobs/{id}/cancel|
		getDeleteUser|/deleteUser|
		|/orders/{id}/refund|
		|/orders/{id}/archive|
		|/tickets/:id/close|
		|/api/delete/user/{id}|
		|/jobs/trigger/{id}|
		|/refresh_token|
		purchaseOrderCancel|/a|
		deployKeyDelete||
		|/chat.postMessage|
		conversations_archive|/conversations.archive|
		|/deleteuser.php|
		get-api-reset|/api/reset|
		v1_send_sms|/sms/json|
		stopServer||
		syncUsers||
		sendTestMail||`
	readsThatRead = `listDeletedUsers|/b|
		getCreateIssueMeta|/issue/create-meta|
		getUpdateSchedule|/d|
		GET_DescribeVolumes|/#Action=DescribeVolumes|
		GET_mail_settings-bounce_purge|/mail_settings/bounce_purge|Retrieve bounce purge mail settings
		stages_user_delete_list|/stages/user_delete/|
		Update_List|/updates|
		sync_jobs_get|/sync/jobs|
		preview_prune_guild|/guilds/{id}/prune|
		pulls/check-if-merged|/pulls/{n}/merge|Check if a pull request has been merged
		role-read|/role/{name}|Update, read or delete a role.
		|/settings/proxy|
		|/sync-status|
		|/merge_requests|
		|/jobs/{id}|Delete job status
		|/updates|Updates for a project
		generateBarcode|/barcode|Generate a PNG barcode image
		runQuery|/q|Runs a query.
		|/health|Indicates that the service is up
		|/sales|Report of the sales that closed
		orderItems|/order-items|
		repos/download-tarball-archive|/repos/{owner}/{repo}/tarball/{ref}|Download a repository archive (tar)
		|/repos/{owner}/{repo}/archive/{ref}|
		|/projects/{id}/repository/archive|
		|/migrations/{id}/archive|Download an archive
		getOrderRefund|/orders/{id}/refund|
		getJobCancel|/jobs/{id}/cancel|Get the state of a cancellation
		users_sessions_list|/users/{id}/sessions/|
		previewDelete|/a|
		downloadUpdate|/a|
		sendQuota|/quota|Returns the send quota
		|/delete/status|
		|/deleteditems|
		|/conversations.history|
		purchaseOrders|/purchase-orders|Purchase orders
		mergeRequests|/merge_requests|
		blockHeight|/block/height|
		|/pay_slips|
		|/deploy_keys|
		|/api/v2/trigger/{id}|
		geocode|/geo|Turns an address into coordinates
		deployKeys||
		loginAttempts||
		pushSubscriptions||
		stopTimes||
		payRun||
		stop||
		projectUpdate||
		mergeRequest||
		sync||
		||`
)

func readOf(line string) approvaldefaults.Read {
	parts := strings.Split(strings.TrimSpace(line), "|")
	return approvaldefaults.Read{ID: parts[0], Path: parts[1], Summary: parts[2]}
}

func TestLooksLikeAWrite(t *testing.T) {
	for lines, want := range map[string]bool{readsThatAct: true, readsThatRead: false} {
		for line := range strings.Lines(lines) {
			if read := readOf(line); approvaldefaults.LooksLikeAWrite(read) != want {
				t.Errorf("%+v: want %t", read, want)
			}
		}
	}
}

func TestOnlyAPlainCommandCountsAgainstAVouchedRead(t *testing.T) {
	for id, want := range map[string]bool{"delete_file": true, "trigger-slow-answer": false} {
		if approvaldefaults.LooksLikeAWrite(approvaldefaults.Read{ID: id, Vouched: true}) != want {
			t.Errorf("%s: want %t", id, want)
		}
	}
}

func FuzzLooksLikeAWrite(f *testing.F) {
	for line := range strings.Lines(readsThatAct + "\n" + readsThatRead) {
		read := readOf(line)
		f.Add(read.ID, read.Path, read.Summary)
	}
	f.Fuzz(func(t *testing.T, id, path, summary string) {
		read := approvaldefaults.Read{ID: id, Path: path, Summary: summary}
		vouched := approvaldefaults.Read{ID: id, Path: path, Summary: summary, Vouched: true}
		if !approvaldefaults.LooksLikeAWrite(read) && path == "" && !strings.Contains(id, "Using") &&
			approvaldefaults.LooksLikeAWrite(vouched) {
			t.Errorf("%+v waits only when its author vouches for it", read)
		}
	})
}
