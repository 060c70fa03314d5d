package cli

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// readProblem returns why an apply could not read its source, or "". A missing account is reported apart.
func readProblem(applied *api.Applied) string {
	if applied.Described == nil || applied.AwaitsConnection {
		return ""
	}
	return applied.Described.Problem
}

// checkApplied fails an apply that kept the last good tools, so that a script does not take them for new ones.
func (f *applyFlags) checkApplied(applied *api.Applied) error {
	switch unread := readProblem(applied) != ""; {
	case unread && applied.Outdated:
		return errors.New("the source could not be read, so the changes to the definition are not in force")
	case unread:
		return errors.New("the source could not be read, so nothing was applied")
	case f.strict && len(applied.Warnings) > 0:
		return fmt.Errorf("%s under --strict, so nothing was kept", count(len(applied.Warnings), "warning", "warnings"))
	}
	return nil
}

func (f *applyFlags) draw(s *screen, applied *api.Applied) {
	verb := "Applied"
	switch {
	case readProblem(applied) != "":
		verb = "Kept"
	case !applied.Stored:
		verb = "Would apply"
	}
	counts := toolCounts(applied.Tools, applied.Waiting)
	s.paragraph(0, bold, fmt.Sprintf("%s %s: %s.", verb, applied.Integration.Integration, counts))
	switch c := applied.Changes; {
	case applied.AwaitsConnection && c.Removed == 0:
	case c.Added == applied.Tools && c.Removed == 0 && applied.Stored:
		s.paragraph(2, dim, "To see them: spotlight "+applied.Integration.Integration)
	case c.Added+c.Changed+c.Removed == 0:
		s.paragraph(2, "", "No tool changed.")
	default:
		s.paragraph(2, "", fmt.Sprintf("%d added, %d changed, %d removed.", c.Added, c.Changed, c.Removed))
	}
	if names := applied.UnaskedWrites; len(names) > 0 {
		s.paragraph(2, yellow, "Can change data without asking: "+someOf(names, shownBreaks))
	}
	if applied.Changes.SignIn {
		s.paragraph(2, yellow, "How it signs in is different, under connection or tls.")
	}
	drawBreaks(s, applied.Integration.Integration, applied.Breaks)
}

// shownBreaks is how many stranded tools a table names, and how many stations or accounts on one line.
const shownBreaks = 10

// drawBreaks says what an apply or a removal makes stop working. Its words serve for a dry run too.
func drawBreaks(s *screen, id string, breaks api.Breaks) {
	for _, t := range breaks.Stranded[:min(len(breaks.Stranded), shownBreaks)] {
		s.paragraph(2, red, "Stranded: "+t.Tool+", at "+someOf(t.Stations, shownBreaks))
	}
	if more := len(breaks.Stranded) - shownBreaks; more > 0 {
		s.paragraph(2, red, fmt.Sprintf("Stranded: %d more at stations; --format json names them all", more))
	}
	if accounts := breaks.Accounts(); len(accounts) > 0 {
		s.paragraph(2, red, "Disconnected from "+id+": "+someOf(accounts, shownBreaks))
	}
	if flags := breaks.Limits.Flags(); len(flags) > 0 {
		s.paragraph(2, yellow, "Limits reset. To keep them, add: "+strings.Join(flags, " "))
	}
	if len(breaks.Hosts) > 0 {
		s.paragraph(2, yellow, "Hosts no longer allowed. To keep them, add: --allow-host "+
			strings.Join(breaks.Hosts, " --allow-host "))
	}
}

func toolCounts(tools, waiting int) string {
	return count(tools, "tool", "tools") + ", of which " + count(waiting, "waits", "wait") + " for approval"
}

// writeApplyWarnings says what a person should know of an apply.
func writeApplyWarnings(w *bytes.Buffer, applied *api.Applied, bare *bareSource) {
	id := applied.Integration.Integration
	if problem := readProblem(applied); problem != "" {
		warn(w, "%s keeps its last good tools: %s", id, problem)
		return
	}
	_ = writeWarnings(w, setOf(&applied.Integration), bare) // writing to a buffer cannot fail
	if freed := applied.Changes.Freed; len(freed) > 0 {
		warn(w, "no longer waiting for approval in %s: %s", id, strings.Join(freed, ", "))
	}
	if conditioned := applied.Changes.Conditioned; len(conditioned) > 0 {
		warn(w, "running without asking under a new or changed condition in %s: %s", id, strings.Join(conditioned, ", "))
	}
	if applied.AwaitsConnection {
		warn(w, "%s answered 401 Unauthorized, so it has no tools until an account is connected; "+
			"run: spotlight connect %[1]s", id)
	} else if applied.Unconnected {
		warn(w, "calls to %s need an account that is not connected; run: spotlight connect %[1]s", id)
	}
	warnUnrevoked(w, applied.Unrevoked)
	if applied.Hostless > 0 {
		warn(w, "%s of %s cannot be called, since the source names no host; apply it with --base-url URL",
			count(applied.Hostless, "tool", "tools"), id)
	}
	warnOfSecrets(w, applied)
	if lacking := applied.Security.Lacking; lacking > 0 {
		note(w, yellow, fmt.Sprintf("In %s, %s to sign in; %s",
			id, count(lacking, "tool needs", "tools need"), signInAdvice(&applied.Integration)))
	}
	if voided := applied.Changes.Voided; len(voided) > 0 {
		note(w, yellow, voidedNote(voided))
	}
}

// warnOfSecrets names the secrets without which calls will fail.
func warnOfSecrets(w *bytes.Buffer, applied *api.Applied) {
	id := applied.Integration.Integration
	grant := applied.UnboundGrant
	for _, name := range applied.MissingSecrets {
		if grant == nil || grant.Name != name {
			warn(w, "calls to %s need a secret that is not set; run: %s", id, setMissingCommand(&applied.Security, name))
		}
	}
	if grant != nil {
		warn(w, "calls to %s need the secret %s, bound for their grant; run: %s", id, grant.Name, setGrantCommand(grant))
	}
}

func voidedNote(ids []string) string {
	return count(len(ids), "waiting call is", "waiting calls are") + " now void: " + strings.Join(ids, ", ")
}

// setOf returns as much of a tool set as writeWarnings needs.
func setOf(i *api.Integration) *toolspec.Set {
	return &toolspec.Set{Integration: i.Integration, Name: i.Name, Described: i.Described, Warnings: i.Warnings}
}
