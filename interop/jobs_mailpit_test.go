//go:build interop

package interop_test

import (
	"fmt"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// Mailpit's description is go-swagger's, with answers that are not JSON and a DELETE with a body. It needs no correction.
func TestMailpitJobs(t *testing.T) {
	t.Parallel()
	address := unusedAddress(t)
	server := &realServer{url: "http://" + address}
	cmd := serverCommand(t, t.TempDir(), "mailpit", "--listen", address, "--smtp", unusedAddress(t),
		"--database", "mail.db", "--disable-version-check", "--smtp-disable-rdns")
	server.start(t, cmd, "/readyz")
	bothWays(t, func(j *job) {
		j.apply(fmt.Sprintf("openapi: {url: %s/api/v1/swagger.json}", server.url))
		const message = `{"From": {"Email": "shop@example.com"}, "To": [{"Email": "%s@example.com"}], "Subject": %q,
			"Text": "Hello", "Attachments": [{"Filename": "bill.txt", "Content": "dG90YWw6IDc="}]}`
		kept := valueAt(j, j.do("send-message-params", message, j.way, "Reçu").body, "ID")
		unwanted := valueAt(j, j.do("send-message-params", message, j.way, "Offer").body, "ID")

		found := j.do("search-params", `{"query": "to:%s@example.com subject:Reçu"}`, j.way)
		testkit.Equal(j, valueAt(j, found.body, "messages", "0", "ID"), kept)
		testkit.Equal(j, j.do("attachment-params", `{"ID": %q, "PartID": "2"}`, kept).body, "total: 7")

		j.do("set-tags-params", `{"IDs": [%q], "Tags": ["to do"]}`, kept)
		j.do("rename-tag-params", `{"Tag": "to do", "Name": "done by %s"}`, j.way)
		// If the body were lost, this would delete every message.
		j.do("delete-messages-params", `{"IDs": [%q]}`, unwanted)
		left := server.get(j, "/api/v1/search?query=to:"+j.way)
		testkit.Equal(j, valueAt(j, left, "messages_count"), "1")
		testkit.Equal(j, valueAt(j, left, "messages", "0", "Tags"), `["done by `+j.way+`"]`)
	})
}
