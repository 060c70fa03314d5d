package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Request is what a model asked for, in its tool's own terms. Its inputs have not been checked.
type Request struct {
	// Entry is the tool to call. It is nil for a use of wait, until the host sets it.
	Entry  *Entry
	Inputs json.RawMessage
	// Intent is the model's sentence for the person who approves the call.
	Intent string
	// View is what the model wants of the answer.
	View View
	// CallID is the id that the model gave to wait. A host that keeps a call's answer sets it before it asks for the
	// result, and the model is then told that it can read that answer again. See [Options.Wait].
	CallID string

	box *Box
	// waited says that a person had to approve the call.
	waited bool
	// keptAs is the key under which the box keeps the call's answer, if it does.
	keptAs string
}

// Read takes a model's call to any tool of [Box.List]. It returns either a request to call one of the catalog's tools,
// or else the result to give the model: that of search or describe, or what is wrong.
//
// It is for a host that has calls checked and sent elsewhere. Others use [Box.Prepare].
func (b *Box) Read(ctx context.Context, name string, arguments json.RawMessage) (*Request, *Result) {
	if text := strings.TrimSpace(document.View(arguments)); text == "" || text == "null" {
		arguments = json.RawMessage("{}")
	}
	var request *Request
	var result *Result
	var err error
	switch {
	case name == "search":
		result, err = b.search(ctx, arguments)
	case name == "describe":
		result, err = b.describe(ctx, arguments)
	case name == "call":
		request, err = b.readCall(ctx, arguments)
	case name == "wait" && b.options.Wait:
		request, err = b.readWait(arguments)
	default:
		request, err = b.readListed(ctx, name, arguments)
	}
	if err != nil {
		return nil, errorResult(err)
	}
	if request == nil {
		return nil, result
	}
	request.box = b
	if request.Entry != nil && strings.HasPrefix(request.View.ReadFrom, keptPrefix) {
		return nil, b.kept.read(request)
	}
	if err := request.checkView(); err != nil {
		return nil, errorResult(err)
	}
	return request, nil
}

func (b *Box) readCall(ctx context.Context, arguments json.RawMessage) (*Request, error) {
	var args struct {
		Tool   string `json:"tool"`
		Intent string `json:"intent"`
		View
	}
	inputs, err := readArguments(b, callTool(), arguments, &args)
	if err != nil {
		return nil, err
	}
	entry, err := b.find(ctx, args.Tool)
	if err != nil {
		return nil, err
	}
	request := &Request{Entry: entry, Intent: strings.TrimSpace(args.Intent), View: args.View}
	if inputs.Given() {
		request.Inputs = inputs.AppendJSON(make([]byte, 0, inputs.Size()))
	}
	// A model that has read of an input named intent may give it among the tool's own.
	return request, request.takeOut(nil)
}

func (b *Box) readWait(arguments json.RawMessage) (*Request, error) {
	var args struct {
		ID string `json:"id"`
		View
	}
	_, err := readArguments(b, waitTool(), arguments, &args)
	return &Request{CallID: args.ID, View: args.View}, err
}

func (b *Box) readListed(ctx context.Context, name string, arguments json.RawMessage) (*Request, error) {
	entry, err := b.find(ctx, name)
	if err != nil {
		return nil, err
	}
	if b.restores {
		listed, err := entry.listed()
		if err != nil {
			return nil, err
		}
		if arguments, err = b.options.Format.Restore(&listed, arguments); err != nil {
			return nil, err
		}
	}
	request := &Request{Entry: entry, Inputs: arguments}
	return request, request.takeOut(listedViewInputs())
}

// takeOut moves the intent, and these inputs of a view, from among the tool's inputs to their own places.
// An input that the tool itself has stays.
func (r *Request) takeOut(ofView []input) error {
	var names []string
	for _, in := range append(ofView, input{name: approvaldefaults.Intent}) {
		if bytes.Contains(r.Inputs, []byte(`"`+in.name+`"`)) && !r.Entry.takes(in.name) {
			names = append(names, in.name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	given, err := readObject(r.Inputs)
	if err != nil {
		return nil //nolint:nilerr // The check of the inputs says what is wrong.
	}
	inputs := append(make([]byte, 0, given.Size()), '{')
	view := []byte{'{'}
	for name, value := range given.Members() {
		isIntent := name == approvaldefaults.Intent
		switch {
		case !slices.Contains(names, name), isIntent && value.Given() && value.Kind() != document.String:
			inputs = value.AppendJSON(document.AppendKey(inputs, name))
		case isIntent:
			r.Intent = strings.Clone(strings.TrimSpace(r.Intent + " " + value.Text()))
		case value.Given():
			view = value.AppendJSON(document.AppendKey(view, name))
		}
	}
	r.Inputs = append(inputs, '}')
	if len(view) == len("{") {
		return nil
	}
	return decode(listedView(), append(view, '}'), &r.View)
}
