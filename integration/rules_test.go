package integration_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

const shop = `
servers: [{url: "https://acme.example"}]
paths:
  /pets: {get: {operationId: listPets, tags: [Pets]}, post: {operationId: addPet, tags: [Pets]}}
  /pets/{id}:
    parameters: [{name: X-Version, in: header}, {name: $top, in: query, schema: {type: integer}}, {name: tenant, in: query, schema: {type: string}}]
    delete: {operationId: deletePet}
  /admin/users: {post: {operationId: save}}
  /users: {post: {operationId: Save}}`

func TestSelectionAndApproval(t *testing.T) {
	const saves = " save-post-admin-users! save-post-users!"
	for rules, want := range map[string][2]string{
		``:                   {"add-pet! delete-pet! list-pets" + saves},
		`include: ["*-PET"]`: {"add-pet! delete-pet!"},
		`include: ["tag:pets", deletePet], exclude: ["method:post"]`:                      {"delete-pet! list-pets"},
		`exclude: ["path:/admin/*", "*pet*"]`:                                             {"save-post-users!"},
		`exclude: [save]`:                                                                 {"add-pet! delete-pet! list-pets"},
		`include: [list-pet]`:                                                             {"", "unmatched"},
		`approval: {addPet: false, list-pets: true}`:                                      {"add-pet delete-pet! list-pets!" + saves},
		`approval: {add-pet: false, "tag:Pets": true}`:                                    {"add-pet! delete-pet! list-pets!" + saves},
		`approval: {save: false}`:                                                         {"add-pet! delete-pet! list-pets" + saves, "ambiguous-override"},
		`approval: {save: false}, exclude: ["path:/admin/*"]`:                             {"add-pet! delete-pet! list-pets save-post-users!", "ambiguous-override"},
		`approval: {save-post-users: false}, include: [save]`:                             {"save-post-admin-users! save-post-users"},
		`approval: {gone: false}, adjust: {gone: {description: x}}, include: [list-pets]`: {"list-pets", "unmatched unmatched"},
	} {
		set := Generate(t, shop, "tools: {"+rules+"}")
		Equal(t, rules+": "+Names(set), rules+": "+want[0])
		Equal(t, rules+": "+Codes(set), rules+": "+want[1])
		Equal(t, set.Described.Tools+set.Described.LeftOut, 5)
	}
}

func TestTheMostSpecificReasonIsShown(t *testing.T) {
	set := Generate(t, shop, `tools: {approval: {"*-pet*": {because: Broad.}, add-pet: {because: Narrow.}}}`)
	Equal(t, Tool(t, set, "add-pet").Approval.Because, "Narrow.")
	Equal(t, Tool(t, set, "list-pets").Approval.Because, "Broad.")
	Equal(t, Tool(t, set, "save-post-users").Approval.Because, "It changes data in Acme.")
}

func TestAnExcludedToolCannotBeCalled(t *testing.T) {
	set := Generate(t, shop, `tools: {include: [list-pets]}`)
	for _, name := range []string{"delete-pet", "acme.delete-pet", "deletePet"} {
		_, err := integration.Prepare(set, name, []byte(`{"id":"1"}`))
		Equal(t, errors.Is(err, integration.ErrNoTool), true)
	}
}

func TestAReadNamedLikeAWriteIsPointedOutUntilSomeoneDecides(t *testing.T) {
	const description = `paths: {/a: {get: {operationId: deleteUser}}, "/b/{id}/revoke": {get: {}}, /c: {get: {operationId: getUpdateStatus}}, /d: {get: {operationId: listDeleted}}}`
	Equal(t, Codes(Generate(t, description)), "looks-like-a-write looks-like-a-write")
	Equal(t, Codes(Generate(t, description, `tools: {approval: {delete-user: false, "*-revoke": {because: It revokes.}}}`)), "")
}

func TestTheIntentWarningHoldsItsOwnFix(t *testing.T) {
	const description = `paths: {"/orders/{intent}": {parameters: [{name: intent_id, in: query}], get: {operationId: show}, post: {operationId: pay}}}`
	set := Generate(t, description)
	Equal(t, Names(set), "show")
	warning := set.Warnings[0]
	Equal(t, warning.PassedOver && strings.Contains(warning.Message, warning.Adjust), true)

	fixed := Generate(t, description, "tools: {adjust: {"+warning.Adjust+"}}")
	Equal(t, Names(fixed)+Codes(fixed), "pay! show")
	Equal(t, Tool(t, fixed, "pay").HTTP.Inputs["intent_id_2"].Name, "intent")
	Equal(t, Names(Generate(t, description, "tools: {approval: {pay: false, show: true}}")), "pay")
	Equal(t, Codes(Generate(t, description, "tools: {exclude: [pay]}")), "")
}

func TestAdjust(t *testing.T) {
	set := Generate(t, shop, `headers: {x-version: 2024-06-20, X-Team: a}`, `tools: {adjust: {
      "*": {inputs: {tenant: {value: 2024}}},
      deletePet: {description: Mine., headers: {x-team: b}, inputs: {$top: {as: most, description: At most.}}}}}`)
	tool := Tool(t, set, "delete-pet")
	Equal(t, tool.Description, "Mine.")
	Equal(t, string(tool.InputSchema), `{"type":"object","properties":{"id":{"type":"string"},"most":{"type":"integer","description":"At most."}},"required":["id"],"additionalProperties":false}`)
	call, err := integration.Prepare(set, "delete-pet", []byte(`{"id":"1","most":5}`))
	Must(t, err)
	Equal(t, call.Request.URL, "https://acme.example/pets/1?$top=5&tenant=2024")
	Equal(t, call.Request.Header.Get("X-Version")+" "+call.Request.Header.Get("X-Team"), "2024-06-20 b")

	// A filter does not make a sound entry wrong.
	Equal(t, Names(Generate(t, shop, `tools: {include: [list-pets], adjust: {"*": {inputs: {tenant: {value: a}}}}}`)), "list-pets")
}

func TestAdjustmentsThatRefuseTheDefinition(t *testing.T) {
	for adjust, want := range map[string]string{
		`"*": {description: A}, add-pet: {description: B}`:                       "conflicts with adjust.*.description for the tool add-pet",
		`"*": {inputs: {tenant: {value: a}}}, "d*": {inputs: {tenant: {as: t}}}`: "conflicts with",
		`"*": {headers: {A: "1"}}, "d*": {headers: {a: "2"}}`:                    "conflicts with",
		`"*": {inputs: {tennant: {as: t}}}`:                                      `has this input; did you mean "tenant"?`,
		`"*": {inputs: {tenant: {as: id}}}`:                                      `has another input named "id"`,
		`"*": {inputs: {top: {value: many}}}`:                                    "does not fit the input of the tool delete-pet: expected integer",
	} {
		_, err := Try(t, shop, "tools: {adjust: {"+adjust+"}}")
		Says(t, err, want, "definition:5: openapi.tools.adjust.")
		Equal(t, errors.As(err, new(*integration.DefinitionError)), true)
	}
}

func TestAnInputRenamedToIntentIsTracedToItsEntry(t *testing.T) {
	set := Generate(t, `paths: {/a: {post: {parameters: [{name: goal, in: query}]}}}`, `tools: {adjust: {"post-*": {inputs: {goal: {as: intent}}}}}`)
	Equal(t, Codes(set)+set.Warnings[0].Adjust, "takes-intent")
	Equal(t, strings.Contains(set.Warnings[0].Message, "give another name at openapi.tools.adjust.post-*.inputs.goal.as"), true)
}

func TestARuleForEachOfManyOperations(t *testing.T) {
	var paths, include, approval, adjust, want []string
	for i := 100; i < 160; i++ {
		paths = append(paths, fmt.Sprintf("/p%[1]d: {post: {operationId: make_It%[1]d_now, tags: [T%[1]d]}}", i))
		spelling := []string{"make-it%d-now", "makeIt%dNow", "MAKE_IT%d_NOW", "tag:t%d", "path:/P%d", "nothing%d"}[i%6]
		include = append(include, strconv.Quote(fmt.Sprintf(spelling, i)))
		approval, adjust = append(approval, fmt.Sprintf("makeIt%dNow: %t", i, i%2 == 0)), append(adjust, fmt.Sprintf("make-it%[1]d-now: {description: D%[1]d}", i))
		if i%6 != 5 {
			want = append(want, fmt.Sprint("D", i, i%2 == 0))
		}
	}
	set := Generate(t, "paths: {"+strings.Join(paths, ", ")+"}",
		fmt.Sprintf("tools: {include: [%s], approval: {%s}, adjust: {%s}}", strings.Join(include, ", "), strings.Join(approval, ", "), strings.Join(adjust, ", ")))
	var got []string
	for _, tool := range set.Tools {
		got = append(got, fmt.Sprint(tool.Description, " ", tool.Approval != nil))
	}
	Equal(t, strings.Join(got, ","), strings.Join(want, ","))
	Equal(t, len(set.Warnings), 10)
}
