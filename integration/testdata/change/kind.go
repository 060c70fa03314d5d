// Package rpc is a kind of source that exists only in a test. Its description is
// {"procedures": [{"name": "...", "reads": true, "parameters": ["..."]}]}.
package rpc

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Settings is the rpc block of a definition.
type Settings struct {
	URL      string         `json:"url,omitempty"`
	Document string         `json:"document,omitempty" takes:"object"`
	Version  string         `json:"version,omitempty"`
	Auth     *toolspec.Auth `json:"auth,omitzero"`
	Tools    toolspec.Rules `json:"tools,omitzero"`
}

// Kind returns RPC as a kind of source.
func Kind() source.Kind[Settings] { return sourceKind{} }

type sourceKind struct{ source.Defaults }

func (sourceKind) Traits() source.Traits {
	return source.Traits{Name: "rpc", URLKeys: []string{"url"}, URLIsEndpoint: true}
}

func (sourceKind) Info(s *Settings) source.Info {
	return source.Info{URL: s.URL, Document: s.Document, Auth: s.Auth, Rules: &s.Tools}
}

func (sourceKind) Check(s *Settings, _ document.Node) source.Problems {
	var problems source.Problems
	problems.CheckURL([]string{"url"}, s.URL)
	return problems
}

func (sourceKind) Recognizes(root document.Node) bool { return root.Get("procedures").Given() }

func (sourceKind) Bare(_, text string) *Settings { return &Settings{Document: text} }

func (sourceKind) SetEndpoint(s *Settings, endpoint string) { s.URL = endpoint }

func (sourceKind) ClearDescription(s *Settings) { s.Document = "" }

func (sourceKind) ClearToolSettings(s *Settings) { s.Tools = toolspec.Rules{} }

func (sourceKind) Load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	doc, err := r.Parse(ctx, r.Inline("rpc.document", s.Document))
	if err != nil {
		return nil, err
	}
	catalog := &source.Catalog{}
	for procedure := range doc.Root().Get("procedures").Items() {
		catalog.Operations = append(catalog.Operations, source.Operation{
			Subject: naming.Subject{ID: procedure.Get("name").Text()},
			Reads:   procedure.Get("reads").True(),
			Build:   func() (*source.Draft, error) { return draft(s, procedure), nil },
		})
	}
	return catalog, nil
}

func draft(s *Settings, procedure document.Node) *source.Draft {
	d := &source.Draft{Bind: func(tool *toolspec.Tool, places map[string]toolspec.Place) {
		tool.RPC = &toolspec.RPC{Procedure: procedure.Get("name").Text(), URL: s.URL, Version: s.Version, Inputs: places}
	}}
	for parameter := range procedure.Get("parameters").Items() {
		d.Inputs = append(d.Inputs, source.Input{
			Name:     parameter.Text(),
			Schema:   &schema.Schema{Types: schema.String},
			Required: true,
			Place:    toolspec.Place{In: "parameter", Name: parameter.Text()},
		})
	}
	return d
}

func (sourceKind) Binds(tool *toolspec.Tool) bool { return tool.RPC != nil }

func (sourceKind) NewRequest(_ context.Context, call source.Call) (*wire.Request, error) {
	request, err := call.NewPost()
	if err != nil {
		return nil, err
	}
	parameters := map[string]string{}
	for input, value := range call.Tree.Members() {
		parameters[call.Tool.RPC.Inputs[input].Name] = value.Text()
	}
	body, err := json.Marshal(map[string]any{call.Tool.RPC.Procedure: parameters})
	request.SetBody("application/json", string(body))
	return request, err
}

func (sourceKind) Judge(_ *toolspec.Tool, answer []byte) (bool, error) {
	var reply struct{ Fault string }
	if err := json.Unmarshal(answer, &reply); err != nil {
		return true, err
	}
	if reply.Fault != "" {
		return false, errors.New(reply.Fault)
	}
	return false, nil
}
