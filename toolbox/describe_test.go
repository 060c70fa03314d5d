package toolbox_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolbox"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const shop = `servers: [{url: "https://acme.example"}]
paths:
  /carts:
    get: {operationId: listCarts}
  /carts/{cart_id}/orders:
    post:
      operationId: order
      summary: Place an order
      description: |
        Places an order for a cart. Shoppers love it, and so do the people who pack the boxes.

        The cart must not be empty.
      responses:
        "201":
          content:
            application/json:
              schema: {properties: {id: {type: string}, lines: {type: array, items: {properties: {sku: {}}}}}}
      parameters:
        - {name: cart_id, in: path, required: true, description: The id of the cart., schema: {type: string}}
        - {name: speed, in: query, schema: {enum: [slow, fast], default: slow}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [pay]
              properties:
                email: {type: string, format: email, example: a@acme.example}
                phone: {type: string, pattern: '^\d+$', maxLength: 15, nullable: true}
                tags: {type: array, maxItems: 3, items: {type: integer, minimum: 1, maximum: 9}}
                notes: {type: object, additionalProperties: {type: string}}
                rank: {oneOf: [{const: 1, title: Low}, {const: 2, title: High}]}
                where: {$ref: '#/components/schemas/Filter'}
                pay:
                  description: How to pay.
                  oneOf:
                    - {properties: {by: {const: card}, "card.number": {type: string}}, required: [by]}
                    - {properties: {by: {const: cash}}, required: [by]}
components:
  schemas:
    Filter:
      anyOf: [{required: [name]}, {required: [any]}]
      properties:
        name: {type: string, description: Matches any part of a product's title.}
        any: {type: array, items: {$ref: '#/components/schemas/Filter'}}
`

func describe(t *testing.T, set *toolspec.Set, tool, path string) string {
	t.Helper()
	box := newBox(t, toolbox.Sets(set), toolbox.Options{})
	return prepared(t, box, "describe", fmt.Sprintf(`{"tool":%q,"path":%q}`, tool, path))
}

func TestDescribeGivesASignature(t *testing.T) {
	got := describe(t, testkit.Generate(t, shop), "acme_order", "")
	testkit.Equal(t, got, `Places an order for a cart. The cart must not be empty…
Waits for approval; give an intent.
Inputs:
cart_id: string
pay: #1{by: "card", card.number?: string} | #2{by: "cash"} // How to pay.
speed?: "slow"|"fast" = "slow"
email?: string (email) // E.g. "a@acme.example"
phone?: string (max 15 chars, matches ^\d+$) | null
tags?: [integer (1..9)] (max 3 items)
notes?: {[key]: string}
rank?: 1 (Low)|2 (High)
where?: {
 name?: string // Matches any part of a product's title.
 any?: [same as where]
 // needs name, or any
}
cart_id: from acme_list-carts
Answer: {id, lines: [{sku}]}`)
}

func TestDescribeSaysWhenAndWhyACallWaits(t *testing.T) {
	set := testkit.Generate(t, shop)
	set.Tool("order").Approval = &toolspec.Approval{
		Because: "It spends money.",
		Unless:  []byte(`{"speed":{"const":"slow"}}`),
	}
	want := `Waits for approval unless speed is "slow"; give an intent. It spends money.`
	testkit.Holds(t, describe(t, set, "acme_order", ""), want)
}

func TestDescribeOpensAPath(t *testing.T) {
	set := testkit.Generate(t, shop)
	for path, want := range map[string]string{
		".":                       "pack the boxes.\n\nThe cart must not be empty.\nAnswer: {id: string, ",
		"..":                      "the path names no input",
		"pay#2":                   `pay#2: {by: "cash"}`,
		"pay.card.number":         "pay#1.card.number?: string",
		"notes.colour":            "notes.*: string",
		"where.any[0].any[].name": "where.any.any.name?: string // Matches",
		"where.nam":               `where has no field "nam"; did you mean name?`,
		"pay#3":                   `pay has no field "#3"; it has by, card.number`,
		"email.domain":            `email has no field "domain", nor any other`,
		"nothing.like.it":         `the tool has no input "nothing"; it has cart_id, speed`,
		strings.Repeat("a", 2e3):  "the path is longer",
	} {
		testkit.Holds(t, describe(t, set, "acme_order", path), want)
	}
}

// nested describes one operation whose body has width fields at each of depth levels.
func nested(width, depth int) string {
	text := `servers: [{url: "https://acme.example"}]
paths: {/a: {post: {operationId: make, requestBody: {content: {application/json: {schema: {$ref: '#/L0'}}}}}}}
`
	for level := range depth {
		text += fmt.Sprintf("L%d:\n  properties:\n    inner: {$ref: '#/L%d'}\n", level, level+1)
		for i := range width {
			text += fmt.Sprintf("    field%d: {type: integer, description: %sIt is in cents.}\n",
				i, strings.Repeat("Many words say little here. ", 12))
		}
	}
	return text + fmt.Sprintf("L%d: {enum: [bottom]}\n", depth)
}

func TestDescribeReachesWhatACutTookOut(t *testing.T) {
	generated := testkit.Generate(t, nested(10, 8), "tools: {schemaBytes: 2000}")
	testkit.Equal(t, bytes.Contains(generated.Tools[0].InputSchema, []byte("bottom")), false)
	var saved bytes.Buffer
	testkit.Must(t, generated.WriteJSON(&saved))
	set, err := toolspec.ParseSet(saved.Bytes())
	testkit.Must(t, err)
	testkit.Holds(t, describe(t, set, "acme_make", strings.Repeat("inner.", 8)), `inner?: "bottom"`)
	testkit.Holds(t, describe(t, set, "acme_make", ""), "It is in cents…", `give its path, such as "inner`)
}

func TestDescribeNamesEveryInputWithinItsSize(t *testing.T) {
	for _, width := range []int{20, 120, 400} {
		text := describe(t, testkit.Generate(t, nested(width, 1)), "acme_make", "")
		if len(text) > 8000 {
			t.Errorf("%d inputs take %d bytes", width, len(text))
		}
		for i := range width {
			testkit.Holds(t, text, fmt.Sprintf("field%d?", i))
		}
	}
}
