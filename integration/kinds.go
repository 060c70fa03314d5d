package integration

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Kinds lists the kinds of source. Each is also the key of its block in a definition.
func Kinds() []Kind {
	var names []Kind
	for _, kind := range sourceKinds {
		names = append(names, kind.name)
	}
	return names
}

// URLKeys lists the keys of the kind's block that hold a URL, or a list of them.
func (k Kind) URLKeys() []string {
	if kind := kindNamed(k); kind != nil {
		return slices.Clone(kind.traits.URLKeys)
	}
	return nil
}

// listKinds joins the names of the kinds that keep accepts, for a message.
func listKinds(keep func(source.Traits) bool) string {
	var names []string
	for _, kind := range sourceKinds {
		if keep(kind.traits) {
			names = append(names, string(kind.name))
		}
	}
	return strings.Join(names, ", ")
}

func anyKind(source.Traits) bool { return true }

// kindNamed returns nil for a name that no kind has.
func kindNamed(name Kind) *sourceKind {
	for _, kind := range sourceKinds {
		if kind.name == name {
			return kind
		}
	}
	return nil
}

// kindOfTool returns nil for a hand-written tool, and for one whose binding no kind knows.
func kindOfTool(tool *toolspec.Tool) *sourceKind {
	for _, kind := range sourceKinds {
		if kind.Binds(tool) {
			return kind
		}
	}
	return nil
}

// A sourceKind is a [source.Kind] together with its field of a [Definition].
type sourceKind struct {
	source.Protocol
	settings
	name   Kind
	traits source.Traits
}

// register ties a kind to the field of a Definition that holds its settings.
func register[S any](kind source.Kind[S], field func(*Definition) **S) *sourceKind {
	traits := kind.Traits()
	return &sourceKind{
		Protocol: kind,
		settings: settingsField[S]{kind: kind, field: field},
		name:     Kind(traits.Name),
		traits:   traits,
	}
}

// settings is the rest of a [source.Kind], without the type of its settings, so that one list can hold all kinds.
// Only given and setBare take a definition that lacks the kind's block.
type settings interface {
	settingsType() reflect.Type
	given(d *Definition) bool
	info(d *Definition) source.Info
	check(d *Definition, written document.Node) source.Problems
	load(ctx context.Context, d *Definition, r *source.Reader) (*source.Catalog, error)
	challenges(ctx context.Context, d *Definition, r *source.Reader) []string
	setBare(d *Definition, location, text string)
	setEndpoint(d *Definition, endpoint string)
	// copyWithoutDescription and copyReadSettings give another definition a part of the block.
	copyWithoutDescription(to, from *Definition)
	copyReadSettings(to, from *Definition)
}

type settingsField[S any] struct {
	kind  source.Kind[S]
	field func(*Definition) **S
}

func (f settingsField[S]) settingsType() reflect.Type { return reflect.TypeFor[S]() }

func (f settingsField[S]) given(d *Definition) bool { return *f.field(d) != nil }

func (f settingsField[S]) info(d *Definition) source.Info { return f.kind.Info(*f.field(d)) }

func (f settingsField[S]) check(d *Definition, written document.Node) source.Problems {
	return f.kind.Check(*f.field(d), written)
}

func (f settingsField[S]) load(ctx context.Context, d *Definition, r *source.Reader) (*source.Catalog, error) {
	return f.kind.Load(ctx, *f.field(d), r)
}

func (f settingsField[S]) challenges(ctx context.Context, d *Definition, r *source.Reader) []string {
	if challenger, ok := f.kind.(source.Challenger[S]); ok {
		return challenger.Challenges(ctx, *f.field(d), r)
	}
	return nil
}

func (f settingsField[S]) setBare(d *Definition, location, text string) {
	*f.field(d) = f.kind.Bare(location, text)
}

func (f settingsField[S]) setEndpoint(d *Definition, endpoint string) {
	f.kind.SetEndpoint(*f.field(d), endpoint)
}

func (f settingsField[S]) copyWithoutDescription(to, from *Definition) {
	copied := **f.field(from)
	f.kind.ClearDescription(&copied)
	*f.field(to) = &copied
}

func (f settingsField[S]) copyReadSettings(to, from *Definition) {
	copied := **f.field(from)
	f.kind.ClearToolSettings(&copied)
	*f.field(to) = &copied
}

// A block is a definition's settings for one source, whatever its kind.
type block struct {
	*sourceKind
	kind    Kind
	url     string   // that the source is read from, if any
	files   []string // other paths that it reads
	baseURL string
	headers map[string]string
	auth    *toolspec.Auth
	rules   *toolspec.Rules
}

// blocks returns the definition's sources. One that has passed its check has at most one.
func (d *Definition) blocks() []block {
	var all []block
	for _, kind := range sourceKinds {
		if !kind.given(d) {
			continue
		}
		info := kind.info(d)
		all = append(all, block{
			sourceKind: kind,
			kind:       kind.name,
			url:        info.URL,
			files:      info.Files,
			baseURL:    info.BaseURL,
			headers:    info.Headers,
			auth:       info.Auth,
			rules:      info.Rules,
		})
	}
	return all
}
