package validate

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// MaxProblems is the number of problems that a report lists. The rest are only counted.
const MaxProblems = 100

// These keep a problem short, whatever the value and the schema hold.
const (
	longestName = 100
	longestList = 4000
	longestPath = 16
	// longestWay keeps the account of nested alternatives from doubling at each level.
	longestWay = 500
	mostWays   = 4
)

// findings are the problems of one value under one schema.
type findings struct {
	problems []string
	more     int
	// reach says how far into the value the deepest problem lies.
	reach int
}

func (f *findings) full() bool { return len(f.problems) >= MaxProblems }

func (f *findings) add(problem string) {
	if f.full() {
		f.omit(1)
	} else if !slices.Contains(f.problems, problem) {
		f.problems = append(f.problems, problem)
	}
}

// omit counts problems. Schemas that share their parts can find one problem in very many ways.
func (f *findings) omit(count int) { f.more = min(f.more+count, math.MaxInt32/2) }

// merge adds other to f.
func (r *run) merge(f, other *findings) {
	r.spend(len(other.problems) * (1 + len(f.problems)/4))
	for _, problem := range other.problems {
		f.add(problem)
	}
	f.omit(other.more)
	f.reach = max(f.reach, other.reach)
}

// A segment is a key, or else a position in a list. A location is put into words only for a problem that is listed.
type segment struct {
	key   string
	index int
}

const isKey = -1

// record adds a problem at the place that is being checked.
func (r *run) record(f *findings, message string) {
	path := make([]string, len(r.path))
	for i, s := range r.path {
		path[i] = s.key
		if s.index != isKey {
			path[i] = strconv.Itoa(s.index)
		}
	}
	problem := placed(path, message)
	// Problems are kept, so they are counted at a price that bounds their memory too.
	r.spend(2*stepsPerEntry + len(path) + len(problem)/2)
	f.add(problem)
}

// placed puts a location before a message.
func placed(path []string, message string) string {
	if len(path) == 0 {
		return message
	}
	if len(path) > longestPath {
		path = slices.Concat(path[:longestPath/2], []string{"…"}, path[len(path)-longestPath/2:])
	}
	names := make([]string, len(path))
	for i, name := range path {
		names[i] = ClipName(name)
	}
	return strings.Join(names, ".") + ": " + message
}

// ClipName shortens a name from a caller's value to what a message can show.
func ClipName(name string) string { return clip(name, longestName) }

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

func quote(text string) string {
	quoted := strconv.Quote(text)
	quoted = strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	return "'" + strings.ReplaceAll(quoted, "'", `\'`) + "'"
}

// listed joins words until the text is long, and counts the rest.
func listed(words iter.Seq[string], spell func(string) string) string {
	var text strings.Builder
	more := 0
	for word := range words {
		if text.Len() > longestList {
			more++
			continue
		}
		if text.Len() > 0 {
			text.WriteString(", ")
		}
		text.WriteString(spell(word))
	}
	if more > 0 {
		fmt.Fprintf(&text, " and %d more", more)
	}
	return text.String()
}

func quotedNames(names []string) string {
	return listed(slices.Values(names), func(name string) string { return quote(ClipName(name)) })
}

func mustBeOneOf(list document.Node) string {
	values := func(yield func(string) bool) {
		for value := range list.Items() {
			if !yield(string(value.AppendJSON(nil))) {
				return
			}
		}
	}
	text := listed(values, func(value string) string { return clip(value, longestList) })
	if list.Len() == 1 {
		return "value must be " + text
	}
	return "value must be one of " + text
}

// explainAnyOf keeps, of alternatives that all fail, those that got furthest into
// the value. One of them is most likely the one that was meant.
func (v *visit) explainAnyOf() {
	var furthest []*findings
	for _, branch := range v.rule.anyOf {
		found := &findings{}
		v.check(branch, v.value, found, nil)
		switch {
		case len(furthest) == 0 || found.reach > furthest[0].reach:
			furthest = []*findings{found}
		case found.reach == furthest[0].reach && len(furthest) < mostWays:
			furthest = append(furthest, found)
		}
	}
	if v.stopped != nil {
		return
	}
	if len(furthest) == 1 {
		v.merge(v.found, furthest[0])
		return
	}
	var ways []string
	for _, found := range furthest {
		way := strings.Join(found.problems, " and ")
		v.spendOn(way)
		ways = append(ways, clip(way, longestWay))
	}
	problem := strings.Join(slices.Compact(ways), ", or ")
	v.spend(len(problem) / 2)
	v.merge(v.found, &findings{problems: []string{problem}, reach: furthest[0].reach})
}
