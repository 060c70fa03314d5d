package integration

import (
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// applyToAnswer gives a tool its default fields, and hides what any of its entries hides.
func (a *adjuster) applyToAnswer(operation int, tool *toolspec.Tool) {
	var fields setting
	for _, e := range a.matched[operation] {
		if len(e.Fields) > 0 {
			a.settle(&fields, tool.Name, strings.Join(inOrder(e.Fields), ","), under(e.path, "fields"))
			tool.Fields = slices.Clone(e.Fields)
		}
		tool.Hide = inOrder(slices.Concat(tool.Hide, e.Hide))
	}
	tool.Answer = trim.HideInSketch(tool.Answer, tool.Hide)
}

// inOrder returns a sorted copy without repeats.
func inOrder(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// checkAnswerFields checks the fields and hide of the tool or the entry at path.
func (c *checker) checkAnswerFields(path, fields, hide []string) {
	if err := trim.CheckFields(fields); err != nil {
		c.Add(diagnostic.Invalid, under(path, "fields"), "%v", err)
	}
	for _, field := range hide {
		if err := trim.CheckHidden(field); err != nil {
			c.Add(diagnostic.Invalid, under(path, "hide"), "%v", err)
		}
	}
}
