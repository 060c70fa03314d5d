package integration

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// writtenBlock returns the source's block as it was read. It is missing if a program built the definition.
func (g *generator) writtenBlock() document.Node {
	return g.def.written.Get(string(g.block.kind))
}

// warnOfKey adds a warning about a key of tools.approval or tools.adjust, at the key's line.
func (g *generator) warnOfKey(section, key string, w toolspec.Warning) {
	written := g.writtenBlock().Get("tools").Get(section).Get(key)
	g.set.Warnings = append(g.set.Warnings, atDefinitionNode(w, written))
}

// warnOfFilters adds a warning for each pattern of tools.include and tools.exclude that picks nothing.
func (g *generator) warnOfFilters(unmatched []naming.Pattern) {
	if len(unmatched) == 0 {
		return
	}
	type filter struct{ section, text string }
	written := map[filter]document.Node{}
	for _, section := range [...]string{"include", "exclude"} {
		for item := range g.writtenBlock().Get("tools").Get(section).Items() {
			written[filter{section: section, text: item.Text()}] = item
		}
	}
	included := document.SetOf(g.block.rules.Include)
	for _, p := range unmatched {
		section := "exclude"
		if included.Has(p.Text) {
			section = "include"
		}
		item := written[filter{section: section, text: p.Text}]
		g.set.Warnings = append(g.set.Warnings, atDefinitionNode(g.unmatchedWarning(section, p), item))
	}
}

// addLoaderWarnings adds a loader's warnings. One with a path is about the loader's own settings.
func (g *generator) addLoaderWarnings(warnings []toolspec.Warning) {
	for _, w := range warnings {
		if w.Path != nil {
			setting := g.writtenBlock()
			for _, key := range w.Path {
				setting = setting.Get(key)
			}
			w.Path = nil // The message names the setting already.
			w = atDefinitionNode(w, setting)
		}
		g.set.Warnings = append(g.set.Warnings, g.outOfInlineDocument(w))
	}
}

func (g *generator) unmatchedWarning(section string, p naming.Pattern) toolspec.Warning {
	return toolspec.Warning{Code: toolspec.Unmatched, Message: section + ": " + g.index.Unmatched(p)}
}

// atDefinitionNode gives a warning the place of a node of the definition, if the node is there.
func atDefinitionNode(w toolspec.Warning, n document.Node) toolspec.Warning {
	if n.Kind() == document.Missing {
		return w
	}
	doc := n.Document()
	location := source.Location{At: w.At, File: doc.Name, Line: n.Line(), Column: n.Column()}
	if doc.URL != nil && source.Shown(doc.URL) == doc.Name {
		location.File = source.BaseName(doc.URL)
	}
	return location.Mark(w)
}

// outOfInlineDocument moves a warning to the definition's own line, if it is about a description
// that the definition holds as an object. The loader read a copy, whose lines no one has seen.
func (g *generator) outOfInlineDocument(w toolspec.Warning) toolspec.Warning {
	n := g.writtenBlock().Get("document")
	pointer, inFirstFile := strings.CutPrefix(w.At, "#")
	if n.Kind() != document.Object || !inFirstFile {
		return w
	}
	for token := range jsontext.Pointer(pointer).Tokens() {
		child := childOf(n, token)
		if child.Kind() == document.Missing {
			break
		}
		n = child
	}
	return atDefinitionNode(w, n)
}

// childOf returns an object's member, or an array's item by its position.
func childOf(n document.Node, token string) document.Node {
	if n.Kind() != document.Array {
		return n.Get(token)
	}
	items := slices.Collect(n.Items())
	position, err := strconv.Atoi(token)
	if err != nil || position < 0 || position >= len(items) {
		return document.Node{}
	}
	return items[position]
}
