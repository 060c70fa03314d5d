package dialect_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

func notes() *toolspec.Set {
	ctx, opts := context.Background(), integration.Options{Files: os.DirFS("../../fixtures")}
	src, err := integration.Open(ctx, "notes.spotlight.yaml", "", opts)
	if err != nil {
		log.Fatal(err)
	}
	set, err := integration.Generate(ctx, src.Definition, opts)
	if err != nil {
		log.Fatal(err)
	}
	return set
}

func Example() {
	set := notes()
	askPerson := func(because, intent string, inputs json.RawMessage) bool {
		fmt.Printf("%s\n%s\n%s\n", because, intent, inputs)
		return false
	}
	run := func(call *dialect.Call) string { return "ran " + call.Tool.Name + " with " + string(call.Inputs) }

	list, err := dialect.New(set, dialect.OpenAIStrict) // send it as the request's "tools"
	if err != nil {
		log.Fatal(err)
	}
	answer := func(name string, arguments json.RawMessage) string {
		call, err := list.Read(name, arguments)
		if err != nil {
			return err.Error() // the model can mend its call
		}
		if approval := call.Tool.Approval; approval != nil && !askPerson(approval.Because, call.Intent, call.Inputs) {
			return "A person declined this call."
		}
		return run(call)
	}

	fmt.Println(answer("search-notes", []byte(`{"query": "tax", "filter_tag": null, "limit": null}`)))
	fmt.Println(answer("update-note", []byte(`{"id": 7, "title": null, "due": null, "set_to_null": ["due"], "intent": "It has no deadline now."}`)))
	// Output:
	// ran search-notes with {"query":"tax"}
	// It changes data in Notes.
	// It has no deadline now.
	// {"id":7,"due":null}
	// A person declined this call.
}
