// Package openapi reads OpenAPI 3.0 to 3.2 and Swagger 2 descriptions.
//
// Programs fill in [Settings], and call integration.Generate.
package openapi

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Settings is the openapi block of a definition.
type Settings struct {
	// URL is where the description is: a URL, or a path beside the definition.
	URL string `json:"url,omitempty"`
	// Document is the description itself, in place of url.
	Document string `json:"document,omitempty" takes:"object"`
	// Overlays lists OpenAPI Overlays to apply to the description, in order. Each is a URL or a path, as url is.
	Overlays []string `json:"overlays,omitempty"`
	// BaseURL is where calls go, in place of the description's servers.
	BaseURL string `json:"baseUrl,omitempty"`
	// Revision is any text. A change to it forces a new read.
	Revision string `json:"revision,omitempty"`
	// Headers go on every call.
	Headers map[string]string `json:"headers,omitempty"`
	// Auth says how calls are authorised.
	Auth *toolspec.Auth `json:"auth,omitzero"`
	// Tools says which operations become tools, and which of them wait.
	Tools toolspec.Rules `json:"tools,omitzero"`
}

// A description is what all operations of one file share.
type description struct {
	root    document.Node
	swagger bool
	sketch  bool // whether answers are wanted
	refs    *document.Resolver
	// Schemas are read one way for JSON, and another for forms that carry files.
	schemas, fileSchemas *schema.Reader
	// Answers are only sketched, so they are not worth a fetch.
	answers *schema.Reader

	parameters  parameterCache
	readOnly    *schema.ReadOnlyFinder
	credentials []credential
	security    []toolspec.Requirement // of the operations that have none of their own
	servers     servers
	isBase      func(document.Node) bool
	// routesByID is worked out for the first link, since few descriptions have any.
	routesByID func() map[string]string

	fileName string // what warnings call the first file
	overlays overlayNames
	// locator is the method locate, bound once so that the drafts share it.
	locator func(string, document.Node) source.Location
}

// load lists a description's operations.
func load(ctx context.Context, s *Settings, r *source.Reader) (*source.Catalog, error) {
	file, err := r.ReadEither(ctx, s.URL, "openapi.document", s.Document)
	if err != nil {
		return nil, err
	}
	parsed, err := parseOverlaid(ctx, r, file, s.Overlays)
	if err != nil {
		return nil, err
	}
	doc := parsed.doc
	version, err := versionOf(doc.Root())
	if err != nil {
		return nil, err
	}
	d := &description{root: doc.Root(), swagger: version == "2.0", sketch: r.Answers}
	d.refs = r.Resolver(ctx, doc, true)
	d.fileName = file.NameFrom(file)
	d.overlays = parsed.names
	d.locator = d.locate
	modern := version >= "3.1"
	d.schemas = &schema.Reader{Refs: d.refs, Siblings: modern, Habits: true, Meter: r.Schemas}
	d.fileSchemas = &schema.Reader{Refs: d.refs, Siblings: modern, Files: true, Habits: true, Meter: r.Schemas}
	d.answers = &schema.Reader{Refs: r.Resolver(ctx, doc, false), Siblings: modern, Meter: r.Schemas}
	d.refs.IDs = modern
	d.answers.Refs.IDs = modern
	d.credentials = d.readCredentials()
	d.security = readSecurity(d.root.Get("security"))
	d.isBase = d.baseFinder()
	d.readOnly = schema.NewReadOnlyFinder()
	d.servers = d.readServers(s.BaseURL)
	catalog, err := d.list()
	if err != nil {
		return nil, err
	}
	d.routesByID = sync.OnceValue(func() map[string]string { return routesByID(catalog.Operations) })
	catalog.RefersElsewhere = doc.RefersElsewhere
	catalog.Warnings = append(catalog.Warnings, parsed.warnings...)
	return catalog, nil
}

// versionOf returns "2.0" or "3.x". A later minor version is read as 3.2 is,
// since OpenAPI's minor versions add to the one before.
func versionOf(root document.Node) (string, error) {
	field := root.Get("openapi")
	if !field.Given() {
		field = root.Get("swagger")
	}
	if !field.Given() {
		err := errors.New(`not an OpenAPI description: it has no "openapi" or "swagger" version at its top`)
		return "", &document.Error{File: root.Document().Name, Err: err}
	}
	major, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(field.Text()), "v"), ".")
	switch major {
	case "2":
		return "2.0", nil
	case "3":
		return "3." + (rest + "0")[:1], nil
	}
	return "", field.Errorf(
		"version %q is not one that Spotlight reads: OpenAPI 3.0, 3.1 and 3.2, and Swagger 2.0", field.Text())
}
