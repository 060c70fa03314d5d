//go:build interop

package interop_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// Vault needs three corrections. Its description gives the wrong media type for a patch, lacks the settings of
// a database's plugin, and does not say that the path to list may be empty.
const vaultDefinition = `
openapi:
  url: %s/v1/sys/internal/specs/openapi
  baseUrl: %[1]s/v1
  overlays: [empty-path.yaml]
  auth: {secrets: [secret.KEY]}
  tools:
    adjust:
      kv-v2-patch: {mediaType: application/merge-patch+json}
      database-configure-connection:
        inputs:
          connection_url: {in: body, schema: {type: string}}
`

const vaultOverlay = `
overlay: 1.0.0
info: {title: List a mount from its root, version: "1"}
actions:
  - target: $.paths['/secret/metadata/{path}/'].parameters[0]
    update: {allowEmptyValue: true}
`

func TestVaultJobs(t *testing.T) {
	t.Parallel()
	v := startVault(t)
	v.send(t, http.MethodPost, "/v1/sys/mounts/database", `{"type": "database"}`)
	database, err := url.Parse(postgresURL(t))
	testkit.Must(t, err)
	bothWays(t, func(j *job) {
		j.setSecret(&v.realServer, v.token, "--header", "X-Vault-Token")
		writeTree(j, j.dir, map[string][]byte{"empty-path.yaml": []byte(vaultOverlay)})
		j.apply(fmt.Sprintf(vaultDefinition, v.url))

		j.do("kv-v2-write", `{"path": "%s/mail", "data": {"host": "smtp.example", "port": "25", "old": "x"}}`, j.way)
		j.do("kv-v2-patch", `{"path": "%s/mail", "data": {"port": "587", "old": null}}`, j.way)
		stored := v.get(j, "/v1/secret/data/"+j.way+"/mail")
		testkit.Equal(j, valueAt(j, stored, "data", "data"), `{"host":"smtp.example","port":"587"}`)

		folder := j.do("kv-v2-list", `{"path": %q, "list": "true"}`, j.way)
		testkit.Equal(j, valueAt(j, folder.body, "data", "keys"), `["mail"]`)
		root := j.do("kv-v2-list", `{"path": "", "list": "true"}`)
		testkit.Holds(j, valueAt(j, root.body, "data", "keys"), `"`+j.way+`/"`)

		// Vault connects to the database before it answers.
		j.do("database-configure-connection",
			`{"name": %q, "plugin_name": "postgresql-database-plugin", "connection_url": %q}`, j.way, database)
		configured := v.get(j, "/v1/database/config/"+j.way)
		testkit.Holds(j, valueAt(j, configured, "data", "connection_details", "connection_url"), database.Host)
	})
}
