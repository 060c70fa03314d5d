package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

// A call that has waited finds its session as it is by then, so a project that was selected meanwhile would move it.
// The protocol does not say which tools select. Those whose names say so are checked, and a person is shown the rest.

// checkSelections refuses to send a run's call unless what is selected is what the run had chosen when it asked.
func (g *Gate) checkSelections(ctx context.Context, j *job, row *store.Call) error {
	tools, err := g.Store.ToolsOfRun(ctx, row.Team, row.Run)
	if err != nil {
		return err
	}
	for _, tool := range tools {
		name, sameServer := strings.CutPrefix(tool, j.tool.Set.Integration+".")
		if !sameServer || tool == row.Tool || !namesSelection(name) {
			continue
		}
		calls, err := g.Store.Calls(ctx, row.Team, api.Filter{Run: row.Run, Tool: tool})
		if err != nil {
			return err
		}
		chosen := lastChosen(calls, row.CreatedAt)
		if chosen.State == api.Waiting {
			return api.Errorf(api.Conflict, "nothing was sent: the run asked for %s before this call, "+
				"which may depend on it; decide %s first", tool, chosen.ID)
		}
		if chosen.Digest != lastSent(calls).Digest {
			return g.refuseVoid(ctx, row, fmt.Sprintf("what %s has selected is not what the run had chosen when it "+
				"asked, so the call could land elsewhere; select that again, and then make the call again", tool))
		}
	}
	return nil
}

// namesSelection reports whether a tool's name says that it chooses where later calls act.
func namesSelection(name string) bool {
	words := strings.Split(name, "-")
	last := words[len(words)-1]
	switch words[0] {
	case "switch", "use", "choose", "cd":
		return true
	case "select":
		return !slices.Contains([]string{"query", "sql", "rows", "records", "data"}, last)
	}
	verbs := []string{"select", "switch", "use", "choose", "activate", "set", "change"}
	places := []string{
		"account", "branch", "cluster", "context", "database", "directory", "environment", "namespace", "org",
		"organization", "project", "region", "repo", "repository", "tenant", "workspace",
	}
	hasVerb := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(verbs, word) })
	return hasVerb && slices.Contains(places, last)
}

// lastChosen returns the last of the calls that was asked for before a time, leaving
// out those that had come to nothing by then. The calls are newest first. It is zero if there is none.
func lastChosen(calls []store.Call, at time.Time) store.Call {
	for _, call := range calls {
		cameToNothing := !mayHaveActed(call.State) && call.State.Ended() && call.EndedAt.Before(at)
		if call.CreatedAt.Before(at) && !cameToNothing {
			return call
		}
	}
	return store.Call{}
}

// lastSent returns the last of the calls to have reached the server. It is zero if there is none.
func lastSent(calls []store.Call) (last store.Call) {
	for _, call := range calls {
		if mayHaveActed(call.State) && sentAt(&call).After(sentAt(&last)) {
			last = call
		}
	}
	return last
}

func mayHaveActed(state api.State) bool {
	return state == api.Sending || state == api.Done || state == api.Unknown
}

func sentAt(call *store.Call) time.Time {
	if call.DecidedAt.IsZero() {
		return call.CreatedAt
	}
	return call.DecidedAt
}

// A person is shown so many of the calls that overtook one that waits, and so many bytes of each one's inputs.
const (
	mostOvertaking    = 5
	longestOvertaking = 200
)

// noteOvertaken tells a person, with each call that waits in a session, what its run has done there since it asked.
func (g *Gate) noteOvertaken(ctx context.Context, m readerMasks, calls []api.Call) error {
	waitsInRun := func(call api.Call) bool { return call.State == api.Waiting && call.Run != "" }
	if m.reader.Run != "" || !slices.ContainsFunc(calls, waitsInRun) {
		return nil
	}
	runs, err := g.Store.RunsInSession(ctx, m.reader.Team)
	if err != nil {
		return err
	}
	for i := range calls {
		call := &calls[i]
		if !waitsInRun(*call) || !slices.Contains(runs, call.Run) {
			continue
		}
		later, err := g.Store.Overtaking(ctx, m.reader.Team, call, mostOvertaking+1)
		if err != nil {
			return err
		}
		call.Notice = overtakenNotice(m, later)
	}
	return nil
}

func overtakenNotice(m readerMasks, later []store.Call) string {
	if len(later) == 0 {
		return ""
	}
	var listed []string
	for _, row := range later {
		inputs := m.call(row.Call).Inputs
		listed = append(listed, row.Tool+" "+output.Clip(string(inputs), longestOvertaking))
	}
	if len(listed) > mostOvertaking {
		listed[mostOvertaking] = "and more, which the run's journal has"
	}
	return "Since it asked, the agent has made these calls in the same session, which may change where this one " +
		"lands. The latest is first: " + strings.Join(listed, "; ")
}
