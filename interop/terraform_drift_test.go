//go:build interop

package interop_test

import "testing"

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

func TestTerraformShowsDriftAndChangedOverlays(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		p.write("notes.yaml", "openapi: 3.0.3\npaths: {/notes: {get: {operationId: list}, post: {operationId: add}, delete: {operationId: drop}}}")
		p.write("notes.spotlight.yaml", "integration: notes\nopenapi: {url: notes.yaml, baseUrl: 'https://notes.example', overlays: [fix.yaml]}")
		p.write("fix.yaml", "overlay: 1.0.0\nactions: [{target: $..delete, remove: true}]")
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

		p.write("other.txt", "another-value-91c3")
		p.write("set.sh", binary+" secrets set KEY --host notes.example <other.txt")
		p.exec(0, "sh", "set.sh")
		p.run(0, "apply -refresh-only -auto-approve")
		p.run(2, "plan -detailed-exitcode", "value_drifted = true -> false", "The secret KEY was set outside Terraform")
		p.run(0, "apply -auto-approve", "1 changed")
		p.run(0, "plan -detailed-exitcode")

		p.spotlight(0, "stations set desk --tool notes.add")
		p.write("fix.yaml", "overlay: 1.0.0\nactions: [{target: $..post, remove: true}]")
		p.run(2, "plan -detailed-exitcode", `+ "drop"`, "Stations lose tools of notes", "notes.add, at main/desk", `"add list" -> "drop list"`)
	})
}
