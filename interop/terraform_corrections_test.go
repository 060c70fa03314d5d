//go:build interop

package interop_test

import "testing"

func TestTerraformAppliesCorrections(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		p.write("api.yaml", `openapi: 3.0.3
servers: [{url: "https://acme.example"}]
paths: {/notes: {post: {operationId: save, requestBody: {required: true, content: {application/json: {schema: {required: [id], properties: {id: {}}}}}}}}}`)
		const config = tfTeam + `
locals {
  definition = {
    integration = "acme"
    openapi = {
      url = "api.yaml"
      tools = {
        adjust = {
          save = {
            name      = "keep"
            mediaType = "multipart/form-data"
            inputs = {
              id  = { required = false }
              doc = { in = "body", required = true, schema = { type = "string", format = "binary" } }
            }
          }
        }
      }
    }
  }
}
resource "spotlight_integration" "acme" {
  team_id    = data.spotlight_team.core.id
  definition = local.definition
}
data "spotlight_tools" "acme" { definition = local.definition }
output "json" { value = data.spotlight_tools.acme.json }`
		p.configure(config)
		p.run(0, "apply -auto-approve", "acme.keep", "!acme.save")
		p.run(0, "output -raw json", `"required":["doc"]`, `"kind":"multipart"`)
		p.run(0, "plan -detailed-exitcode")
		p.configure(config, `in = "body"`, `in = "path"`)
		p.run(1, "plan", "has no such variable")
	})
}
