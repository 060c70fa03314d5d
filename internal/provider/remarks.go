package provider

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/spotlight-tools/spotlight/internal/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A remark is something that a reviewer should know. Terraform folds warnings that
// have one summary, so each summary names its subject.
type remark struct{ summary, detail string }

// report adds remarks as warnings, or as errors when strict.
func report(diags *diag.Diagnostics, remarks []remark, strict bool) {
	// Diagnostics' own methods compare each one with all the others.
	for _, r := range remarks {
		if strict {
			*diags = append(*diags, diag.NewAttributeErrorDiagnostic(path.Root("strict"), r.summary, r.detail+"\n\nThis is an error because strict is true."))
		} else {
			*diags = append(*diags, diag.NewWarningDiagnostic(r.summary, r.detail))
		}
	}
}

// shownPerCode bounds the lines of a remark about tools that are still offered.
const shownPerCode = 10

// warningRemarks gives a remark for each tool that is passed over, and one for the rest of each code.
func (s *session) warningRemarks(id string, warnings []toolspec.Warning) (remarks []remark) {
	others := map[toolspec.Code][]string{}
	for _, w := range warnings {
		line := w.Message
		if w.At != "" {
			line += " (at " + w.At + ")"
		}
		switch {
		case w.PassedOver:
			remarks = append(remarks, remark{plain(fmt.Sprintf("%s.%s is passed over (%s)", id, w.Tool, w.Code)), s.shown(line)})
		case w.Tool != "":
			line = w.Tool + ": " + line
			fallthrough
		default:
			others[w.Code] = append(others[w.Code], s.shown(line))
		}
	}
	for _, code := range slices.Sorted(maps.Keys(others)) {
		lines := others[code]
		if more := len(lines) - shownPerCode; more > 0 {
			lines = append(lines[:shownPerCode], fmt.Sprintf("The warnings attribute has %d more.", more))
		}
		remarks = append(remarks, remark{plain(fmt.Sprintf("%s: %s", id, code)), strings.Join(lines, "\n")})
	}
	return remarks
}

// planRemarks says what the workspace found.
func (s *session) planRemarks(id string, plan *api.Plan) (remarks []remark) {
	switch {
	case plan.Connect:
		remarks = append(remarks, remark{"The team must connect " + id,
			fmt.Sprintf("Its server is behind OAuth and answered 401, so its tools could not be read. After this apply, run \"spotlight connect %s\" and plan again.", id)})
	case plan.Problem != "":
		remarks = append(remarks, remark{id + " keeps its last good tools", "Its source could not be read: " + s.shown(plan.Problem)})
	}
	return append(remarks, s.warningRemarks(id, plan.Summary.Warnings)...)
}

// agreedRemarks returns those that both versions of a definition give, less any detail that quotes a stand-in.
func agreedRemarks(one, other []remark) (remarks []remark) {
	whole, summaries := map[remark]bool{}, map[string]bool{}
	for _, r := range other {
		whole[r], summaries[r.summary] = true, true
	}
	for _, r := range one {
		if !whole[r] {
			r.detail = "The details depend on values that are not known until apply."
		}
		if summaries[r.summary] {
			remarks = append(remarks, r)
		}
	}
	return remarks
}

func leadsElsewhere(id, name, from, to string) remark {
	return remark{fmt.Sprintf("%s.%s now leads elsewhere", id, name), fmt.Sprintf("It was %s, and will be %s.", from, to)}
}

// changeRemarks names each tool that stops waiting, or whose name now leads elsewhere.
// Where two versions of what comes after disagree, an unknown value decides, so it may.
func changeRemarks(id string, before, after, other attributes) (remarks []remark) {
	led, leads, mayLead := members(before["operations"]), members(after["operations"]), members(other["operations"])
	waited, waits, mayWait := members(before["approvals"]), members(after["approvals"]), members(other["approvals"])
	var unsure []string
	for _, name := range slices.Sorted(maps.Keys(leads)) {
		old, had := led[name]
		if !had {
			continue
		}
		_, inOne := waits[name]
		_, inOther := mayWait[name]
		switch because, did := waited[name]; {
		case did && inOne != inOther:
			remarks = append(remarks, remark{fmt.Sprintf("%s.%s may stop waiting for approval", id, name),
				"Its approval is not known until apply. Until now its calls waited, because: " + text(because)})
		case did && !inOne:
			remarks = append(remarks, remark{fmt.Sprintf("%s.%s stops waiting for approval", id, name),
				"Its calls will be sent without asking anyone. Until now they waited, because: " + text(because)})
		}
		switch from, to := route(old), route(leads[name]); {
		case to != route(mayLead[name]):
			unsure = append(unsure, name)
		case to != from:
			remarks = append(remarks, leadsElsewhere(id, name, from, to))
		}
	}
	if more := len(unsure) - shownPerCode; more > 0 {
		unsure = append(unsure[:shownPerCode], fmt.Sprintf("and %d more", more))
	}
	if len(unsure) > 0 {
		remarks = append(remarks, remark{"Tools of " + id + " may lead elsewhere", "Their address is not known until apply: " + strings.Join(unsure, ", ") + "."})
	}
	return remarks
}
