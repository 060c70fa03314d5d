package provider

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const (
	// mostInAbout is how many names or conditions the about attribute gives of each kind.
	mostInAbout = 10
	// longestInAbout bounds each of them, in characters.
	longestInAbout = 200
	// fewTools is the most that a first plan can show on a screen or two.
	fewTools = 20
)

// about returns the attribute of that name. Its size does not grow with the number of tools.
func (s *session) about(summary *api.Summary) string {
	var waiting int
	var unasked, conditional []string
	methods := map[string]int{}
	hosts := map[string]bool{}
	for _, t := range summary.Tools {
		if t.Because != "" {
			waiting++
			methods[t.Method]++
		}
		if t.Condition != "" {
			conditional = append(conditional, t.Name+" runs without asking if "+t.Condition)
		} else if t.WritesUnasked {
			unasked = append(unasked, t.Name)
		}
		if t.Host != "" {
			hosts[t.Host] = true
		}
	}
	lines := []string{fmt.Sprintf("Tools: %d (%d run, %d wait)", len(summary.Tools), len(summary.Tools)-waiting, waiting)}
	add := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+": "+strings.Join(s.someOf(items), ", "))
		}
	}
	add("Waiting", tallies(methods))
	add("Hosts", slices.Sorted(maps.Keys(hosts)))
	add("Writes that run without asking", unasked)
	for _, condition := range s.someOf(conditional) {
		lines = append(lines, "Condition: "+condition)
	}
	if !slices.ContainsFunc(summary.Tools, func(t api.ToolSummary) bool { return t.WritesUnasked }) {
		lines = append(lines, "No write runs without asking")
	}
	if d := summary.Described; d != nil && d.LeftOut+d.PassedOver > 0 {
		lines = append(lines, fmt.Sprintf("Not offered: %d left out, %d passed over", d.LeftOut, d.PassedOver))
	}
	codes := map[string]int{}
	for _, w := range summary.Warnings {
		codes[string(w.Code)]++
	}
	add("Warnings", tallies(codes))
	return strings.Join(lines, "\n")
}

// tallies gives each name after its count, the commonest first.
func tallies(counts map[string]int) []string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	for i, name := range names {
		names[i] = fmt.Sprintf("%d %s", counts[name], name)
	}
	return names
}

// someOf returns the first items, each safe to show and of a bounded length, and counts the rest.
func (s *session) someOf(items []string) []string {
	var shown []string
	for _, item := range items[:min(len(items), mostInAbout)] {
		letters := []rune(s.visible(item))
		if len(letters) > longestInAbout {
			letters = append(letters[:longestInAbout], '…')
		}
		shown = append(shown, string(letters))
	}
	if more := len(items) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return shown
}

// firstPlanRemarks repeats about at the end of a long first plan, which is all that a terminal still shows.
func firstPlanRemarks(id string, computed attributes) []remark {
	tools := len(members(computed["tools"]))
	if tools <= fewTools || !isGiven(computed[about]) {
		return nil
	}
	summary := fmt.Sprintf("%s adds %d tools", id, tools)
	return []remark{{summary: summary, detail: text(computed[about]), informs: true}}
}
