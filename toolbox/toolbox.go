// Package toolbox gives a model the tools of several integrations, reads its calls, and words their results.
// Spotlight's own MCP server is built on it, so a model meets the same tools in your program as there.
//
//	box, err := toolbox.New(toolbox.Sets(github, stripe), toolbox.Options{Format: dialect.Anthropic})
//	tools, err := box.List(ctx)                       // encodes as the request's "tools"
//	call, result := box.Prepare(ctx, name, arguments) // a checked call, or else what to tell the model
//	result = call.Result(integration.Send(ctx, call.Set, call.Call, options))
//
// The package sends nothing. The host asks a person about each call that waits, and sends the call.
package toolbox

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

// DefaultMaxListed is the most tools that a model is shown at once, unless [Options] say otherwise.
const DefaultMaxListed = 40

// Options say how a [Box] offers its tools.
type Options struct {
	// Format is the shape that the model's API takes. The default is [dialect.MCP].
	Format dialect.Format
	// MaxListed is the most tools that are listed one by one. If there are more, the model is given search, describe
	// and call instead. The default is [DefaultMaxListed], and a negative number always gives those three.
	MaxListed int
	// Wait adds the tool wait, for a host that gives the model the id of a call which is not decided yet.
	// Such a host reads calls with [Box.Read], and looks at [Request.CallID].
	Wait bool
}

// Box is the tools of a catalog, as a model meets them. It can serve many conversations, and is safe for concurrent
// use. It keeps only the latest long answers to writes, each under a key that only the model which called is told.
type Box struct {
	catalog Catalog
	options Options
	// restores says that a model's arguments must be mapped back from the format.
	restores bool
	kept     keptAnswers
}

// New returns a box of the catalog's tools. It fails for an unknown format, and for [Sets] that share a tool's ID.
func New(catalog Catalog, options Options) (*Box, error) {
	options.Format = cmp.Or(options.Format, dialect.MCP)
	options.MaxListed = cmp.Or(options.MaxListed, DefaultMaxListed)
	if formats := dialect.Formats(); !slices.Contains(formats, options.Format) {
		return nil, fmt.Errorf("there is no format named %q; they are %v", options.Format, formats)
	}
	if sets, ok := catalog.(*setCatalog); ok {
		if err := sets.checkDistinct(); err != nil {
			return nil, err
		}
	}
	return &Box{catalog: catalog, options: options, restores: options.Format.Rewrites()}, nil
}
