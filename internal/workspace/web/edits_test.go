package web_test

import (
	"encoding/json"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestAnErrorIsWholeBesideItsField(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.Apply("labels", `{"/labels":{"post":{"operationId":"add","requestBody":{"content":{"application/json":{"schema":{
		"type":"object","properties":{
			"style":{"type":"object","properties":{"size":{"type":"integer"}}},
			"style.size":{"type":"integer"},
			"mode":{"type":"string","pattern":"^a; style: b$"}}}}}}}}}`)
	agent := b.Owner.WithToken(b.Run("labels.*").Token)
	call, err := agent.Call(t.Context(), api.NewCall{Tool: "labels.add", Inputs: json.RawMessage(`{}`)})
	testkit.Must(t, err)

	// This path reads like the name of another input, and this message holds what looks like a second problem.
	page := b.post(call.ID, "approve", "input.style", `{"size":true}`, "input.mode", "neither")
	testkit.Holds(t, page,
		`true}</textarea><span class="wrong">style.size: expected integer`,
		`neither</textarea><span class="wrong">`,
		"a; style: b$",
		"Correct the marked inputs")
	testkit.Equal(t, b.Sent(), "")
}
