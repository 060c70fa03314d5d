//go:build interop

package interop_test

import (
	"strings"
	"testing"
)

func TestTerraformWarnsOfReplacementsAndUnknowns(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		config := strings.ReplaceAll(tfTeam+tfPetstore+`
resource "spotlight_team" "other" { key = "other" }
`, "SERVER", newTFServer(p).url)
		const because = `{ because = "It deletes a pet for good." }`
		p.configure(config)
		p.run(0, "apply -auto-approve")

		p.configure(config, `integration = "petstore"`, `integration = "pay"`, "petstore.yaml", "payments.json")
		p.run(0, "plan", "must be replaced", "Warning: pay.create-order is passed over")
		p.configure(config, "data.spotlight_team.core.id", "spotlight_team.other.id", because, "false")
		p.run(0, "plan", "must be replaced", "Warning: petstore.delete-pet stops waiting")

		p.configure(config+`resource "terraform_data" "later" { input = { waits = false, version = "v4" } }`,
			because, "terraform_data.later.output.waits", "/v3", "/${terraform_data.later.output.version}")
		p.run(0, "plan -out plan", "Warning: petstore.delete-pet may stop waiting", "more) may lead elsewhere", "!add-pet may stop", "!unknowna")
		p.run(0, "apply plan", "1 changed")

		// The advice for create-order quotes the integration's name.
		p.configure(config+`resource "terraform_data" "name" { input = "pay" }`,
			`integration = "petstore"`, "integration = terraform_data.name.output", "petstore.yaml", "payments.json")
		p.run(0, "plan", "create-order is passed over", "!unknowna")

		p.configure(config, "data.spotlight_team.core.id", `"default"`)
		p.run(1, "plan", `team_id = "default"`, "team_id takes the id of a spotlight_team")
	})
}

// Without a reference between them, either resource may be planned first.
func TestTerraformKeepsTheToolsThatStationsName(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		const line = tfTeam + `
resource "spotlight_line" "main" {
  team_id = data.spotlight_team.core.id
  key     = "main"
  station {
    key   = "triage"
    tools = ["petstore.add-photo"]
  }
}
`
		const missing = `names "petstore.add-photo", which its team does not offer`
		server := newTFServer(p)
		petstore := strings.ReplaceAll(tfPetstore, "SERVER", server.url)
		p.configure(line + petstore)
		p.run(0, "apply -auto-approve -target spotlight_integration.petstore")
		p.run(0, "apply -auto-approve", "1 added")

		server.set(false, "addPhoto", "addPicture")
		p.run(1, "plan", missing)
		server.set(false)
		p.configure(line+petstore, `integration = "petstore"`, `integration = "pets"`)
		p.run(1, "plan", missing)
		p.configure(line)
		p.run(1, "plan", missing)
		p.configure(line + petstore)
		p.run(0, "destroy -auto-approve", "2 destroyed")
	})
}

func TestTerraformKeepsToolsWhenASecretIsLost(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		const secret = `
resource "spotlight_secret" "key" {
  name     = "KEY"
  bindings = [{ host = "127.0.0.1", prefix = "Bearer " }]
  value_wo = "` + tfToken + `"
}`
		config := strings.ReplaceAll(tfTeam+`
resource "spotlight_integration" "private" {
  team_id    = data.spotlight_team.core.id
  definition = { integration = "private", openapi = { url = "SERVER/private/petstore.yaml", auth = { secrets = ["secret.KEY"] } } }
}`, "SERVER", newTFServer(p).url)
		p.configure(config+secret, tfToken, "")
		p.run(1, "plan", "Invalid secret", "value_wo =")
		p.configure(config+secret, "secret.KEY", "secret.${spotlight_secret.key.name}")
		p.run(0, "apply -auto-approve")
		p.configure(config)
		p.run(0, "apply -auto-approve", "1 destroyed")
		p.run(0, "apply -auto-approve", "private keeps its last good tools", "!Nothing was previewed")
		p.run(0, "plan -detailed-exitcode")
	})
}

// Terraform would turn the ohm sign into an omega, which the API does not take.
func TestTerraformKeepsJSONExact(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		p.write("api.yaml", "openapi: 3.0.3\npaths: {/a: {get: {parameters: [{name: unit, in: query, schema: {enum: [\u2126, \U0001F50C]}}]}}}")
		p.configure(`data "spotlight_tools" "it" { definition = { integration = "it", openapi = { url = "api.yaml" } } }
output "json" { value = data.spotlight_tools.it.json }`)
		p.run(0, "apply -auto-approve")
		p.run(0, "output -raw json", `["\u2126","\ud83d\udd0c"]`)
	})
}
