package validate

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// MaxProblems is the number of problems that a report lists. The rest are only counted.
const MaxProblems = 100

// These keep a problem short, whatever the value and the schema hold.
const (
	longestName = 100
	longestList = 4000
	longestPath = 16
	// maxAccountLength keeps the account of nested alternatives from doubling at each level.
	maxAccountLength = 500
	maxAccounts      = 4
)

// findings are the problems of one value under one schema.
type findings struct {
	problems []*diagnostic.Diagnostic
	more     int
	// reach says how far into the value the deepest problem lies.
	reach int
}

func (f *findings) full() bool { return len(f.problems) >= MaxProblems }

func (f *findings) add(problem *diagnostic.Diagnostic) {
	same := func(other *diagnostic.Diagnostic) bool {
		return other.Message == problem.Message && slices.Equal(other.Path, problem.Path)
	}
	if f.full() {
		f.omit(1)
	} else if !slices.ContainsFunc(f.problems, same) {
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
func (r *run) record(f *findings, code diagnostic.Code, message string) {
	path := make([]string, 0, min(len(r.path), longestPath+1))
	size := len(message)
	for i, s := range r.path {
		if len(r.path) > longestPath && i >= longestPath/2 && i < len(r.path)-longestPath/2 {
			if i == longestPath/2 {
				path = append(path, "…")
			}
			continue
		}
		name := ClipName(s.key)
		if s.index != isKey {
			name = strconv.Itoa(s.index)
		}
		path = append(path, name)
		size += len(name)
	}
	// Problems are kept, so they are counted at a price that bounds their memory too.
	r.spend(2*stepsPerEntry + len(r.path) + size/2)
	f.add(&diagnostic.Diagnostic{Code: code, Path: path, Message: message})
}

// Problem returns a problem at a place in a caller's value. Its keys are shortened, and share no memory with the value.
func Problem(code diagnostic.Code, path []string, message string) diagnostic.Diagnostic {
	problem := diagnostic.Diagnostic{Code: code, Message: message}
	for _, name := range path {
		problem.Path = append(problem.Path, strings.Clone(ClipName(name)))
	}
	return problem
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
		case found.reach == furthest[0].reach && len(furthest) < maxAccounts:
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
	path := sharedPath(furthest)
	var accounts []string
	for _, found := range furthest {
		var problems []string
		for _, problem := range found.problems {
			within := diagnostic.Diagnostic{Path: problem.Path[len(path):], Message: problem.Message}
			problems = append(problems, within.String())
		}
		account := strings.Join(problems, " and ")
		v.spendOn(account)
		accounts = append(accounts, clip(account, maxAccountLength))
	}
	message := strings.Join(slices.Compact(accounts), ", or ")
	problem := &diagnostic.Diagnostic{Code: diagnostic.Invalid, Path: path, Message: message}
	v.spend(len(problem.Message) / 2)
	v.merge(v.found, &findings{problems: []*diagnostic.Diagnostic{problem}, reach: furthest[0].reach})
}

// sharedPath returns the longest path that every problem's starts with.
func sharedPath(alternatives []*findings) []string {
	var shared []string
	first := true
	for _, found := range alternatives {
		for _, problem := range found.problems {
			if first {
				shared = problem.Path
				first = false
			}
			same := 0
			for same < min(len(shared), len(problem.Path)) && shared[same] == problem.Path[same] {
				same++
			}
			shared = shared[:same]
		}
	}
	return shared
}
