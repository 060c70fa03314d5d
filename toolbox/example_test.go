package toolbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/spotlight-tools/spotlight/examples/refunds"
	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/openapi"
	"github.com/spotlight-tools/spotlight/toolbox"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

// runAgent is the whole host. The model stands for a provider's SDK.
func runAgent(ctx context.Context, model *scriptedModel, opts integration.Options, sets ...*toolspec.Set) error {
	box, err := toolbox.New(toolbox.Sets(sets...), toolbox.Options{Format: dialect.Anthropic})
	if err != nil {
		return err
	}
	tools, err := box.List(ctx)
	if err != nil {
		return err
	}
	answer := func(name string, arguments json.RawMessage) *toolbox.Result {
		call, result := box.Prepare(ctx, name, arguments)
		if call == nil {
			return result // what search or describe found, or what is wrong with the call
		}
		opts := opts
		if call.Because != "" {
			if !askPerson(call.Because, call.Intent, call.Request) {
				return call.Dismissed("")
			}
			opts.Approved = call.Digest
		}
		return call.Result(integration.Send(ctx, call.Set, call.Call, opts))
	}
	for uses := model.Send(tools); len(uses) > 0; uses = model.Send(tools) {
		for _, use := range uses {
			result := answer(use.Name, use.Arguments)
			model.AddResult(use, result.Text(), result.Err != nil)
		}
	}
	return nil
}

func askPerson(because, intent string, request integration.Request) bool {
	fmt.Println("person:", because, intent, request.Method)
	return true
}

func Example() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = fmt.Fprint(w, `{"data": [{"id": "ch_1", "amount": 4200, "currency": "usd"}]}`)
		} else {
			_, _ = fmt.Fprint(w, `{"status": "succeeded"}`)
		}
	}))
	defer api.Close()
	ctx := context.Background()
	opts := integration.Options{AllowHosts: []string{"127.0.0.1"}}
	settings := &openapi.Settings{Document: string(refunds.Description), BaseURL: api.URL}
	set, err := integration.Generate(ctx, &integration.Definition{Integration: "shop", Name: "Shop", OpenAPI: settings}, opts)
	if err != nil {
		log.Fatal(err)
	}

	model := &scriptedModel{script: []toolUse{
		{Name: "shop_list-charges", Arguments: []byte(`{"fields": ["data.id"]}`)},
		{Name: "shop_create-refund", Arguments: []byte(`{"charge": "ch_1", "intent": "It was paid twice."}`)},
		{Name: "shop_create-refund", Arguments: []byte(`{"charge": "ch_1", "amount": 4200, "intent": "It was paid twice."}`)},
	}}
	if err := runAgent(ctx, model, opts, set); err != nil {
		log.Fatal(err)
	}
	// Output:
	// result: {"data":[{"id":"ch_1"}]}
	// error: nothing was sent: missing properties: 'amount'
	// person: It changes data in Shop. It was paid twice. POST
	// result: {"status":"succeeded"}
}

// A scriptedModel makes one call in each turn, and prints what it is told.
type scriptedModel struct{ script []toolUse }

type toolUse struct {
	Name      string
	Arguments json.RawMessage
}

// Send stands for a request with the tools and the conversation so far. It returns the calls in the reply.
func (m *scriptedModel) Send(json.Marshaler) []toolUse {
	turn := m.script[:min(1, len(m.script))]
	m.script = m.script[len(turn):]
	return turn
}

func (m *scriptedModel) AddResult(_ toolUse, text string, failed bool) {
	if failed {
		fmt.Println("error:", text)
	} else {
		fmt.Println("result:", text)
	}
}
