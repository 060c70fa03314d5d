package approvaldefaults_test

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

func TestLooksLikeARead(t *testing.T) {
	// Each line is a name, a path and a description.
	for want, lines := range map[bool]string{
		true: `search-orders | /orders/search | Search orders
			count-orders | /orders/{id}/totals | Returns the number of lines.
			orders-filter | /orders/filter | Filters orders by state.
			refund-get | /refund/get | Retrieve a refund
			users-get-by-ids | /users/acme.getByIds | Invoke action getByIds
			describe-table | /#X-Amz-Target=Tables.DescribeTable | <p>Describes a table.</p>
			post-rules-validate | /rules/validate | Validates a rule.
			filter-orders | /orders/filter | POST /orders/filter
			orders-controller-count | /orders/count | Number of orders
			find-orders | /orders/page |
			list-files | | Lists the files in a folder.`,
		false: `create-order | /orders | Creates an order.
			post-list | /list | POST /list
			post-filter | /filter | Returns the new filter. The filter is kept and saves the state.
			find-or-create-user | /users/find | Finds a user.
			get-user | /users/get | Gets a user, and creates one if there is none.
			save-search | /search | Search to keep
			mark-read | /messages/read | Read messages
			read-message | /messages/{id}/read | Read a message
			validate-domain | /domains/{id}/validate | Validate a domain
			check-in | /guests/checkIn | Checks in a guest.
			check-out-book | /books/check-out |
			rerequest-check-suite | /suites/{id}/rerequest | Rerequests a check suite. Returns it.
			get-token | /oauth/get | Gets an access token.
			get-upload-url | /files/getUploadUrl |
			query | /query | Query the database with SQL
			browser-evaluate | | Evaluate an expression on the page
			export-orders | /orders/export | Export orders
			check-trial | /trials:checkState | Checks a trial. Returns a long-running operation.
			report-filter | /report/filter | Filter a report. Use it to create a new report of fewer rows.
			book-calculate | /book/calculate | Recalculate the book.
			contact-list | /contacts/list | New contact list
			saved-search | /saved/search |
			stock-count | /stock/count | Records a count of the stock.
			post | | `,
	} {
		for line := range strings.Lines(lines) {
			parts := strings.Split(line, "|")
			evidence := approvaldefaults.LooksLikeARead(approvaldefaults.Write{
				Name:        strings.TrimSpace(parts[0]),
				Path:        strings.TrimSpace(parts[1]),
				Description: strings.TrimSpace(parts[2]),
			})
			if (evidence != nil) != want {
				t.Errorf("%s: the evidence is %q", strings.TrimSpace(line), evidence)
			}
		}
	}
}
