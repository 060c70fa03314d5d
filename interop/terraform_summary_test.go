//go:build interop

package interop_test

import (
	"fmt"
	"strings"
	"testing"
)

const tfConditional = `
variable "most" { default = 5000 }

resource "spotlight_integration" "shop" {
  team_id = data.spotlight_team.core.id
  definition = {
    integration = "shop"
    openapi = {
      url = "shop.yaml"
      tools = { approval = {
        refund = { because = "It pays.", unless = tonumber(var.most) == 0 ? null : { amount = { maximum = var.most } } }
      } }
    }
  }
}
`

func TestTerraformSummarisesAPlanAndShowsConditions(t *testing.T) {
	t.Parallel()
	p := newTFProject(t, "terraform")
	description := `openapi: 3.1.0
servers: [{url: "https://shop.example"}]
paths:
  /refunds: {post: {operationId: refund, parameters: [{name: amount, in: query, schema: {type: integer}}]}}
`
	for i := range 20 {
		description += fmt.Sprintf("  /shelves/%c: {get: {}}\n", 'a'+i)
	}
	p.write("shop.yaml", description)
	p.configure(tfTeam + tfConditional)

	const summary = "Tools: 21 (20 run, 1 wait) Waiting: 1 POST Hosts: shop.example " +
		"Condition: refund runs without asking if amount is at most 5000"
	out := p.run(0, "apply -auto-approve", `"shop" { + about = <<-EOT `+summary, `+ "refund" = "amount is at most 5000"`,
		`unasked_writes = [ + "refund", ]`)
	_, end, _ := strings.Cut(out, "Warning: shop adds 21 tools")
	p.says(end, summary)
	p.run(0, "plan -detailed-exitcode", "No changes", "!adds 21 tools")

	p.run(0, "plan -var most=9000", "Warning: shop.refund: runs without asking under another condition",
		`"amount is at most 5000" -> "amount is at most 9000"`)
	p.run(0, "plan -var most=0", "refund: has lost its condition", "No write runs without asking")
	p.configure(tfTeam+tfConditional, "amount =", "amonut =")
	p.run(1, "plan", `unless.amonut: unknown input; the tool takes amount`)
}
