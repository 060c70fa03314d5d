package provider

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A remark is something that a reviewer should know. Terraform folds warnings that
// have one summary, so each summary names its subject.
type remark struct {
	summary, detail string
	// informs says that it only tells what the plan does, and so never fails it.
	informs bool
}

// report adds remarks as warnings, or as errors when strict.
func report(diags *diag.Diagnostics, remarks []remark, strict bool) {
	// This appends to the slice directly, since its methods compare each new diagnostic with all the others.
	for _, r := range remarks {
		if strict && !r.informs {
			detail := r.detail + "\n\nThis is an error because strict is true."
			*diags = append(*diags, diag.NewAttributeErrorDiagnostic(path.Root("strict"), r.summary, detail))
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
		line := w.Message + placeOf(w)
		if w.PassedOver {
			remarks = append(remarks, remark{
				summary: oneLine(fmt.Sprintf("%s.%s is passed over (%s)", id, w.Tool, w.Code)),
				detail:  s.shown(line),
			})
			continue
		}
		if w.Tool != "" {
			line = w.Tool + ": " + line
		}
		others[w.Code] = append(others[w.Code], s.shown(line))
	}
	for _, code := range slices.Sorted(maps.Keys(others)) {
		lines := others[code]
		if more := len(lines) - shownPerCode; more > 0 {
			lines = append(lines[:shownPerCode], fmt.Sprintf("The warnings attribute has %d more.", more))
		}
		summary := oneLine(fmt.Sprintf("%s: %s", id, code))
		remarks = append(remarks, remark{summary: summary, detail: strings.Join(lines, "\n")})
	}
	return remarks
}

// placeOf returns where a warning is, to follow its message.
// It gives both the file and line, and the reference, as far as each is known.
func placeOf(w toolspec.Warning) string {
	var places []string
	if w.Line > 0 && w.File != "" {
		places = append(places, w.Place())
	}
	if w.At != "" {
		places = append(places, w.At)
	}
	if len(places) == 0 {
		return ""
	}
	return " (at " + strings.Join(places, ", ") + ")"
}

// planRemarks says what the workspace found.
func (s *session) planRemarks(id string, plan *api.Plan) (remarks []remark) {
	switch {
	case plan.Connect:
		remarks = append(remarks, remark{
			summary: "The team must connect " + id,
			detail: "Its server is behind OAuth and answered 401, so its tools could not be read. " +
				`After this apply, run "spotlight connect ` + id + `" and plan again.`,
		})
	case plan.Problem != "":
		remarks = append(remarks, remark{
			summary: id + " keeps its last good tools",
			detail:  "Its source could not be read: " + s.shown(plan.Problem),
		})
	}
	return append(remarks, s.warningRemarks(id, plan.Summary.Warnings)...)
}

// agreedRemarks returns the remarks that both versions of a definition give.
// A detail that differs between them quotes a stand-in, and is replaced.
func agreedRemarks(one, other []remark) (remarks []remark) {
	inOther := map[remark]bool{}
	summaries := map[string]bool{}
	for _, r := range other {
		inOther[r] = true
		summaries[r.summary] = true
	}
	for _, r := range one {
		if !inOther[r] {
			r.detail = "The details depend on values that are not known until apply."
		}
		if summaries[r.summary] {
			remarks = append(remarks, r)
		}
	}
	return remarks
}
