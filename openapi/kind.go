package openapi

import (
	"context"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Kind returns OpenAPI as a kind of source, for package integration's list. Programs do not need it.
func Kind() source.Kind[Settings] { return sourceKind{} }

type sourceKind struct{ source.Defaults }

func (sourceKind) Traits() source.Traits {
	return source.Traits{
		Name:           "openapi",
		URLKeys:        []string{"url", "baseUrl", "overlays"},
		DeclaresSignIn: true,
		DocumentIsFile: true,
		TakesPinsApart: true,
	}
}

func (sourceKind) Info(s *Settings) source.Info {
	return source.Info{
		URL:      s.URL,
		Files:    s.Overlays,
		Document: s.Document,
		BaseURL:  s.BaseURL,
		Headers:  s.Headers,
		Auth:     s.Auth,
		Rules:    &s.Tools,
	}
}

func (sourceKind) Check(s *Settings, _ document.Node) source.Problems {
	var problems source.Problems
	switch {
	case s.URL == "" && s.Document == "":
		problems.Add(diagnostic.Missing, []string{"url"}, "is required, unless document holds the description")
	case s.URL != "" && s.Document != "":
		problems.Add(diagnostic.Conflict, []string{"document"}, "cannot stand beside url: give one of them")
	}
	problems.CheckLocation([]string{"url"}, s.URL)
	checkOverlays(&problems, s.Overlays)
	problems.CheckURL([]string{"baseUrl"}, s.BaseURL)
	return problems
}

func (sourceKind) Recognizes(root document.Node) bool {
	return root.Get("openapi").Text() != "" || root.Get("swagger").Text() != "" || root.Get("paths").Given()
}

// Bare keeps the location where there is one, since the description's references start from it.
func (sourceKind) Bare(location, text string) *Settings {
	if location == "" {
		return &Settings{Document: text}
	}
	return &Settings{URL: location}
}

func (sourceKind) Load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	return load(ctx, s, r)
}

func (sourceKind) SetEndpoint(s *Settings, endpoint string) { s.BaseURL = endpoint }

func (sourceKind) ClearDescription(s *Settings) {
	s.URL = ""
	s.Document = ""
	s.Revision = ""
}

func (sourceKind) ClearToolSettings(s *Settings) {
	s.Revision = ""
	s.Tools = toolspec.Rules{}
}

func (sourceKind) Binds(tool *toolspec.Tool) bool { return tool.HTTP != nil }

func (sourceKind) NewRequest(ctx context.Context, call source.Call) (*wire.Request, error) {
	return newRequest(ctx, call)
}
