package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// These flags shape an answer. A tool's own input of such a name wins.
const (
	fieldsFlag = "fields"
	pagesFlag  = "pages"
)

// checkAnswerFlags reads --pages, and refuses either flag before a call is made in vain.
func checkAnswerFlags(tool *toolspec.Tool, fields []string, pagesText string) (pages int, err error) {
	pages, err = strconv.Atoi(pagesText)
	if err != nil || pages < 1 {
		return 0, usageError("--pages takes a number from 1 to %d", integration.MaxPages)
	}
	if err := cmp.Or(integration.CheckFields(fields), integration.CheckPages(tool, pages)); err != nil {
		return 0, usageError("--%v", err)
	}
	return pages, nil
}

// chosenAnswer returns a call's answer with the fields that --fields chose, or else those of its tool's default.
func chosenAnswer(inv *invocation, call *api.Call) (*integration.Answer, error) {
	if len(inv.fields) == 0 {
		tool := inv.tool
		if tool == nil {
			tool, _ = inv.Tool(inv.ctx, call.Tool) // A call's answer outlives its tool.
		}
		if tool == nil {
			return call.Answer, nil
		}
		answer, _, err := call.Answer.Select(tool.Tool.Fields)
		return answer, err
	}
	answer, missing, err := call.Answer.Select(inv.fields)
	if len(missing) > 0 {
		note(inv.Err, yellow, "The answer has no JSON field "+output.OneLine(strings.Join(missing, ", "))+".")
	}
	return answer, err
}

// noteNextPage keeps a page from being taken for the whole list.
func noteNextPage(inv *invocation, a *integration.Answer) {
	switch {
	case a.Next != nil:
		note(inv.Err, "", a.More+" Its inputs, for --json: "+string(a.Next))
	case a.More != "":
		note(inv.Err, yellow, a.More)
	}
}
