package toolbox_test

import (
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolbox"
)

func TestAModelLearnsWhereAnIDComesFromAndWhatWasPassedOver(t *testing.T) {
	set := testkit.Generate(t, `
paths:
  /desks: {get: {operationId: listDesks, summary: List desks. The nearest come first.}}
  /desks/{id}/booking: {put: {operationId: book, summary: Book a desk}}
  /fees: {post: {operationId: payFee, parameters: [{name: intent, in: query}]}}`)
	box := newBox(t, toolbox.Sets(set), toolbox.Options{MaxListed: -1})
	testkit.Holds(t, prepared(t, box, "search", `{"query":"book"}`),
		`[{"tool":"acme_book","description":"Book a desk","route":"PUT /desks/{id}/booking","waits":true},`+
			`{"tool":"acme_list-desks","description":"List desks.","route":"GET /desks","waits":false,"gives":["id"]}]`)
	testkit.Holds(t, prepared(t, box, "describe", `{"tool":"acme_book"}`), "list-desks")
	testkit.Holds(t, prepared(t, box, "search", `{"query":"pay a fee"}`), "acme.pay-fee (POST /fees), is not offered")
}
