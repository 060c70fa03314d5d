//go:build interop

package interop_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

const tfDrifting = tfTeam + `
variable "key" {
  ephemeral = true
  default   = "` + tfToken + `"
}
resource "spotlight_secret" "key" {
  team_id  = data.spotlight_team.core.id
  name     = "KEY"
  bindings = [{ host = "notes.example" }]
  value_wo = var.key
}
resource "spotlight_integration" "notes" {
  team_id      = data.spotlight_team.core.id
  definition   = yamldecode(file("notes.spotlight.yaml"))
  call_timeout = "5m"
  allow_hosts  = ["files.internal"]
}
data "spotlight_tools" "notes" { definition = yamldecode(file("notes.spotlight.yaml")) }
output "offered" { value = join(" ", keys(data.spotlight_tools.notes.tools)) }
`

func writeNotes(p *tfProject) {
	p.write("notes.yaml", "openapi: 3.0.3\npaths: {/notes: {get: {operationId: list}, post: {operationId: add}, delete: {operationId: drop}}}")
	p.write("notes.spotlight.yaml", "integration: notes\nopenapi: {url: notes.yaml, baseUrl: 'https://notes.example', overlays: [fix.yaml]}")
	p.write("fix.yaml", "overlay: 1.0.0\nactions: [{target: $..delete, remove: true}]")
}

// The first release's state has no limits, hosts or revision of a secret.
func TestTerraformOpensAStateWithoutHostsOrDrift(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		writeNotes(p)
		p.configure(tfDrifting, "call_timeout", "# call_timeout", "allow_hosts", "# allow_hosts")
		p.run(0, "apply -auto-approve")
		data, err := os.ReadFile(filepath.Join(p.dir, "terraform.tfstate"))
		testkit.Must(p, err)
		var state map[string]any
		testkit.Must(p, json.Unmarshal(data, &state))
		for _, resource := range state["resources"].([]any) {
			instance := resource.(map[string]any)["instances"].([]any)[0].(map[string]any)
			delete(instance, "private")
			for _, name := range []string{"call_timeout", "max_answer_mib", "max_redirects", "allow_hosts", "hosts", "value_drifted"} {
				delete(instance["attributes"].(map[string]any), name)
			}
		}
		data, err = json.Marshal(state)
		testkit.Must(p, err)
		p.write("terraform.tfstate", string(data))

		p.run(0, "plan -detailed-exitcode -refresh=false", "No changes")
		p.run(0, "apply -auto-approve", "0 changed")
		setTheKeyByHand(p)
		p.run(2, "plan -detailed-exitcode", "value_drifted = true -> false")
	})
}

func setTheKeyByHand(p *tfProject) {
	p.write("set.sh", "echo another-value-91c3 | "+binary+" secrets set KEY --host notes.example")
	p.exec(0, "sh", "set.sh")
}

func TestTerraformShowsDriftAndChangedOverlays(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		writeNotes(p)
		p.configure(tfDrifting)
		p.run(0, "apply -auto-approve", `offered = "add list"`)
		p.run(0, "plan -detailed-exitcode")

		// The command's apply is no drift if it asks for the same.
		p.spotlight(0, "apply notes.spotlight.yaml --call-timeout 300s --allow-host files.internal")
		p.run(0, "plan -detailed-exitcode")
		p.spotlight(0, "apply notes.spotlight.yaml --max-answer 64 --allow-host other.internal")
		p.run(2, "plan -detailed-exitcode", `call_timeout = "1m0s" -> "5m"`, "max_answer_mib = 64 -> null", "other.internal")
		p.run(0, "apply -auto-approve")
		p.run(0, "plan -detailed-exitcode")

		setTheKeyByHand(p)
		p.run(0, "apply -refresh-only -auto-approve")
		p.run(2, "plan -detailed-exitcode", "value_drifted = true -> false", "The secret KEY was set outside Terraform")
		p.run(0, "apply -auto-approve", "1 changed")
		p.run(0, "plan -detailed-exitcode")

		p.spotlight(0, "stations set desk --tool notes.add")
		p.write("fix.yaml", "overlay: 1.0.0\nactions: [{target: $..post, remove: true}]")
		p.run(2, "plan -detailed-exitcode", `+ "drop"`, "Stations lose tools of notes", "notes.add, at main/desk", `"add list" -> "drop list"`)
	})
}
