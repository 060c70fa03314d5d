package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A plannedChange is a change to an integration's tools.
type plannedChange struct {
	api.ToolChange
	// unsure says that a value which is not known until apply decides it.
	unsure bool
}

// A changeFormatter puts an integration's changes into words.
type changeFormatter struct {
	*session
	id string
	// reasons holds why each tool waited until now, where that is known.
	reasons attributes
}

// remarks gives a remark for each sensitive change, and one note for all the others.
// It takes the diff of each version of the definition, of which there are two if parts are unknown.
func (f changeFormatter) remarks(diffs ...*api.Diff) (remarks []remark) {
	if slices.Contains(diffs, nil) {
		return []remark{{
			summary: "The changes to " + f.id + " cannot be shown",
			detail:  "The workspace's server is older than this provider, and does not compare tools. Upgrade it.",
		}}
	}
	var lines []string
	for _, c := range plannedChanges(diffs) {
		if c.Impact == toolspec.Sensitive {
			remarks = append(remarks, f.sensitive(c))
		} else {
			lines = append(lines, f.line(c))
		}
	}
	for _, omitted := range omittedChanges(diffs) {
		text := f.visible(omitted.String()) + `. "spotlight diff" lists them all.`
		if omitted.Impact == toolspec.Sensitive {
			remarks = append(remarks, remark{summary: f.id + " has more sensitive changes than fit here", detail: text})
		} else {
			lines = append(lines, "- "+text)
		}
	}
	remarks = joinAlike(remarks)
	if len(lines) > 0 {
		note := remark{summary: "The tools of " + f.id + " change", detail: strings.Join(lines, "\n"), informs: true}
		remarks = append(remarks, note)
	}
	return remarks
}

// onlyDigestChanges explains a plan that would otherwise show two hashes and no reason.
func onlyDigestChanges(id string) remark {
	return remark{
		summary: "The digest of " + id + " changes, and its tools stay the same",
		detail: "What differs is only in the warnings, the counts, the sketches of answers, " +
			"how a text or a schema is laid out, or the list of routes that a tool must not spell.",
		informs: true,
	}
}

// plannedChanges merges the versions' changes. One that they do not agree on depends on a
// stand-in, and so may one whose values are hidden, such as a header's.
func plannedChanges(diffs []*api.Diff) (changes []plannedChange) {
	versionsWith := map[toolspec.Change]int{}
	for _, diff := range diffs {
		for _, c := range diff.Changes {
			versionsWith[c.Change]++
		}
	}
	told := map[toolspec.Change]bool{}
	for _, diff := range diffs {
		for _, c := range diff.Changes {
			hidden := c.Kind == toolspec.RequestChanged && c.Old == "" && c.New == ""
			unsure := len(diffs) > 1 && (hidden || versionsWith[c.Change] < len(diffs))
			if unsure {
				c.Old = ""
				c.New = ""
			}
			if !told[c.Change] {
				told[c.Change] = true
				changes = append(changes, plannedChange{ToolChange: c, unsure: unsure})
			}
		}
	}
	return changes
}

// omittedChanges returns, for each impact, what the first version that leaves any out says.
func omittedChanges(diffs []*api.Diff) (all []api.Omitted) {
	for _, diff := range diffs {
		for _, omitted := range diff.Omitted {
			if !slices.ContainsFunc(all, func(o api.Omitted) bool { return o.Impact == omitted.Impact }) {
				all = append(all, omitted)
			}
		}
	}
	return all
}

const dependsOnUnknown = "That depends on a value that is not known until apply."

func (f changeFormatter) sensitive(c plannedChange) remark {
	var details []string
	if c.unsure {
		details = append(details, dependsOnUnknown)
	}
	switch {
	case c.Kind == toolspec.NoLongerWaits:
		if !c.unsure {
			details = append(details, "Its calls will be sent without asking anyone.")
		}
		if because := text(f.reasons[c.Tool]); because != "" {
			details = append(details, "Until now its calls waited, because: "+because)
		}
	case !c.unsure:
		details = append(details, f.sentence(c), consequence(c.Change))
	}
	detail := strings.TrimSpace(strings.Join(details, " "))
	if len(c.Shared.Names) > 0 {
		detail += "\n\nThe tools are " + f.visible(c.Shared.String()) + "."
	}
	return remark{summary: f.headline(c), detail: detail}
}

// headline is the summary of a sensitive change.
func (f changeFormatter) headline(c plannedChange) string {
	subject := f.id
	if c.Tool != "" {
		subject += "." + f.visible(c.Tool)
	}
	sharing := len(c.Shared.Names) + c.Shared.More
	if sharing > 0 {
		subject += fmt.Sprintf(" (and %d more)", sharing-1)
	}
	moves := c.Kind == toolspec.HostChanged || c.Kind == toolspec.OperationChanged && (c.New != "" || c.unsure)
	switch {
	case c.Kind == toolspec.NoLongerWaits && c.unsure:
		return subject + " may stop waiting for approval"
	case c.Kind == toolspec.NoLongerWaits:
		return subject + " stops waiting for approval"
	case moves && c.unsure:
		return subject + " may lead elsewhere"
	case moves:
		return subject + " now leads elsewhere"
	case c.unsure:
		return subject + " may change: " + output.ChangeHeading(c.Change, f.quoted)
	}
	return subject + ": " + output.ChangeHeading(c.Change, f.quoted)
}

// sentence describes a change with its old and new text.
func (f changeFormatter) sentence(c plannedChange) string {
	words := output.ChangeText(c.Change, f.quoted)
	switch {
	case c.Input != "":
		return "Its " + words + "."
	case c.Field != "":
		return "Its field " + words + "."
	case c.Kind == toolspec.ToolAdded:
		return "It is " + words + "."
	}
	return "It " + words + "."
}

// consequence says why a sensitive change is one, where its own words do not.
func consequence(c toolspec.Change) string {
	switch {
	case c.Kind == toolspec.InputAdded, c.Kind == toolspec.InputRequired:
		return "The tool may change data, and no one is asked before a call uses this input."
	case c.Kind == toolspec.RequestChanged && c.Old == "" && c.New == "":
		return "The values are not shown, since they may be credentials."
	}
	return ""
}

// line describes a change that is not sensitive.
func (f changeFormatter) line(c plannedChange) string {
	line := "- " + f.visible(c.Subject()) + ": " + output.ChangeText(c.Change, f.quoted)
	switch {
	case c.unsure:
		return line + " (perhaps; not known until apply)"
	case c.Impact == toolspec.Breaking:
		return line + " (breaking)"
	}
	return line
}

// visible is [session.shown] for text that a reviewer must see all of, even the characters that a terminal would hide.
func (s *session) visible(text string) string { return review.Visible(s.shown(text)) }

func (f changeFormatter) quoted(text string) string { return "`" + f.visible(text) + "`" }

// joinAlike makes one remark of those that have one summary, of which Terraform would show only the first.
func joinAlike(remarks []remark) (joined []remark) {
	position := map[string]int{}
	for _, r := range remarks {
		if i, seen := position[r.summary]; seen {
			joined[i].detail += "\n\n" + r.detail
		} else {
			position[r.summary] = len(joined)
			joined = append(joined, r)
		}
	}
	return joined
}
