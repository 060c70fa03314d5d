package graphql

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Kind returns GraphQL as a kind of source, for package integration's list. Programs do not need it.
func Kind() source.Kind[Settings] { return sourceKind{} }

type sourceKind struct{ source.Defaults }

func (sourceKind) Traits() source.Traits {
	return source.Traits{Name: "graphql", URLKeys: []string{"url", "files"}, URLIsEndpoint: true}
}

func (sourceKind) Info(s *Settings) source.Info {
	return source.Info{
		URL:      s.URL,
		Files:    s.Files,
		Document: s.Document,
		Live:     s.Document == "" && len(s.Files) == 0,
		Headers:  s.Headers,
		Auth:     s.Auth,
		Rules:    &s.Tools,
	}
}

// maxDepthSetting is the most that [Settings.Depth] can be.
const maxDepthSetting = 5

func (sourceKind) Check(s *Settings, written document.Node) source.Problems {
	var problems source.Problems
	switch {
	case s.URL == "" && s.Document == "" && len(s.Files) == 0:
		problems.Add(diagnostic.Missing, []string{"url"}, "is required, unless document or files gives the schema")
	case s.Document != "" && len(s.Files) > 0:
		problems.Add(diagnostic.Conflict, []string{"files"}, "cannot stand beside document: give one of them")
	}
	problems.CheckURL([]string{"url"}, s.URL)
	for i, file := range s.Files {
		at := []string{"files", strconv.Itoa(i)}
		problems.CheckLocation(at, file)
		if strings.TrimSpace(file) == "" {
			problems.Add(diagnostic.Invalid, at, "must not be empty")
		}
	}
	// Zero stands for the default in Go, but is a mistake where it was written.
	writtenZero := s.Depth == 0 && written.Get("depth").Text() == "0"
	if s.Depth < 0 || s.Depth > maxDepthSetting || writtenZero {
		problems.Add(diagnostic.Invalid, []string{"depth"}, "must be from 1 to %d, not %d", maxDepthSetting, s.Depth)
	}
	for name, schema := range s.Scalars {
		checkScalarSetting(&problems, []string{"scalars", name}, schema)
	}
	return problems
}

func checkScalarSetting(problems *source.Problems, at []string, schema json.RawMessage) {
	kind := jsontext.Value(schema).Kind()
	if kind != '{' && kind != 't' {
		problems.Add(diagnostic.WrongType, at, "must be a JSON Schema, such as {type: string}")
		return
	}
	if _, err := toolspec.NewChecker(schema); err != nil {
		problems.Add(diagnostic.Invalid, at, "is not a valid JSON Schema: %v", err)
	}
}

func (sourceKind) Recognizes(root document.Node) bool {
	return root.Get("__schema").Given() || root.Get("data").Get("__schema").Given()
}

// sdlStart matches the start of a GraphQL schema, which no JSON or YAML description has.
var sdlStart = regexp.MustCompile(`^(?:\s|#[^\n]*\n)*(?:"""|"[^"\n]*"\s*[a-z]|(?:extend\s+)?schema\s*[{@]|` +
	`directive\s*@|(?:extend|type|scalar|enum|input|interface|union)\s+[_A-Za-z])`)

// sdlStartBytes is how much of a text is searched for that start, which may follow a long licence.
const sdlStartBytes = 32 << 10

func (sourceKind) RecognizesText(text string) bool {
	return sdlStart.MatchString(text[:min(len(text), sdlStartBytes)])
}

func (sourceKind) RecognizesFile(file *source.File, asked bool) bool {
	if strings.HasPrefix(strings.TrimSpace(file.Text), "{") {
		return false // It is broken JSON.
	}
	switch strings.ToLower(filepath.Ext(file.Name)) {
	case ".graphql", ".graphqls", ".gql":
		return true
	case ".json":
		return false
	}
	return asked
}

func (sourceKind) Bare(location, text string) *Settings {
	if text == "" {
		return &Settings{URL: location}
	}
	return &Settings{Document: text}
}

func (sourceKind) Load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	return load(ctx, s, r)
}

func (sourceKind) SetEndpoint(s *Settings, endpoint string) { s.URL = endpoint }

func (sourceKind) ClearDescription(s *Settings) {
	s.Document = ""
	s.Files = nil
	s.Revision = ""
}

func (sourceKind) ClearToolSettings(s *Settings) {
	s.Revision = ""
	s.Tools = toolspec.Rules{}
	s.Operations = ""
	s.Depth = 0
	s.Scalars = nil
}

func (sourceKind) Binds(tool *toolspec.Tool) bool { return tool.GraphQL != nil }

func (sourceKind) NewRequest(_ context.Context, call source.Call) (*wire.Request, error) {
	request, err := call.NewPost()
	if err != nil {
		return nil, err
	}
	return request, setBody(request, call.Tool.GraphQL, call.Set.Types, call.Tree)
}

// WaitReason makes a call wait if its own selection asks for what may be a credential.
func (sourceKind) WaitReason(call source.Call) (string, error) {
	binding := call.Tool.GraphQL
	for name, place := range binding.Inputs {
		if place.In != toolspec.InSelection {
			continue
		}
		field, err := SelectedCredential(binding, call.Set.Types, call.Tree.Get(name).Text())
		if field == "" || err != nil {
			return "", err
		}
		api := cmp.Or(call.Set.Name, call.Set.Integration)
		return fmt.Sprintf("It asks %s for %s, which may be a credential.", api, field), nil
	}
	return "", nil
}

func (sourceKind) Judge(tool *toolspec.Tool, answer []byte) (bool, error) {
	failure := Failure(tool.GraphQL, answer)
	return errors.Is(failure, ErrMayHaveRun), failure
}
