package gate

import (
	"context"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// longestToolID bounds what an agent can have the journal keep as the name of a tool.
const longestToolID = 128

// noteIfNotOffered journals a run's try at a tool that it does not have, and returns the refusal.
// It leaves out the inputs: without the tool, no one can say which of them are credentials.
func (g *Gate) noteIfNotOffered(ctx context.Context, caller api.Caller, asked api.NewCall, refusal error) error {
	if api.CodeOf(refusal) != api.NotOffered {
		return refusal
	}
	masks, err := g.masksFor(ctx, caller)
	if err != nil {
		return err
	}
	tried := api.Call{
		Tool:        api.RequestTool,
		State:       api.Failed,
		Decision:    api.Refused,
		Problem:     refusal.Error(),
		ProblemCode: api.NotOffered,
	}
	// A tool's name is not sealed, so only one that could be a tool's is kept as that.
	if mayBeToolID(asked.Tool) && masks.chosen.text(asked.Tool) == asked.Tool {
		tried.Tool = asked.Tool
	}
	if len(asked.Intent) <= longestSentence {
		tried.Intent = asked.Intent
	}
	if err := g.Note(ctx, caller, tried); err != nil {
		return err
	}
	return refusal
}

// mayBeToolID reports whether text is a plain name that cannot pass for an entry which is not a tool's.
func mayBeToolID(text string) bool {
	if text == "" || len(text) > longestToolID || text == api.RelayTool || strings.HasPrefix(text, api.AskPrefix) {
		return false
	}
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}
