package output

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// SharedChange is a change, and the tools that have it. Its own Tool is the first of them.
type SharedChange struct {
	toolspec.Change
	Tools []string
}

// sharedFrom is how many tools a change is told once for, such as a new host.
const sharedFrom = 6

// ShareChanges keeps the order of changes, and gives one entry to a change that many tools
// have. Each tool that stops waiting keeps its own, however many do.
func ShareChanges(changes []toolspec.Change) (shared []SharedChange) {
	withoutTool := func(c toolspec.Change) toolspec.Change {
		c.Tool = ""
		return c
	}
	sharing := map[toolspec.Change][]string{}
	for _, c := range changes {
		if c.Kind != toolspec.NoLongerWaits {
			key := withoutTool(c)
			sharing[key] = append(sharing[key], c.Tool)
		}
	}
	for _, c := range changes {
		switch tools := sharing[withoutTool(c)]; {
		case len(tools) < sharedFrom:
			shared = append(shared, SharedChange{Change: c, Tools: []string{c.Tool}})
		case tools[0] == c.Tool:
			shared = append(shared, SharedChange{Change: c, Tools: tools})
		}
	}
	return shared
}

// ChangeHeading says what happened to a tool, without the old and new text. quote marks text that came from a source.
func ChangeHeading(c toolspec.Change, quote func(string) string) string {
	switch {
	case c.Input != "":
		return "input " + quote(c.Input) + " " + c.Message
	case c.Field != "":
		return quote(c.Field) + " " + c.Message
	}
	return c.Message
}

// ChangeText is ChangeHeading with the old and new text.
func ChangeText(c toolspec.Change, quote func(string) string) string {
	heading := ChangeHeading(c, quote)
	shown := func(value string) string {
		if value == "" {
			return "(none)"
		}
		return quote(value)
	}
	replaced := c.Field != "" || c.WasOrIsNone
	switch {
	case c.Old == "" && c.New == "":
		return heading
	case c.Old != "" && c.New != "" || replaced:
		return heading + ": " + shown(c.Old) + " → " + shown(c.New)
	}
	return heading + ": " + quote(cmp.Or(c.Old, c.New))
}

// Excerpts shortens two texts to about most bytes each, from just before the place where they
// begin to differ. It cuts between words where it can, since half of a credential cannot be redacted.
func Excerpts(old, now string, most int) (string, string) {
	const lead = 20
	if max(len(old), len(now)) <= most {
		return old, now
	}
	// A text that is wrapped anew would seem to differ at its first line's end.
	old = strings.Join(strings.Fields(old), " ")
	now = strings.Join(strings.Fields(now), " ")
	common := 0
	for common < min(len(old), len(now)) && old[common] == now[common] {
		common++
	}
	start := 0
	if max(len(old), len(now)) > most {
		start = wordStart(old, max(0, common-lead), most/2)
	}
	cut := func(text string) string {
		excerpt := text[start:]
		if len(excerpt) > most {
			excerpt = strings.TrimSuffix(excerpt[:wordStart(excerpt, most, most/4)], " ") + "…"
		}
		if start > 0 {
			excerpt = "…" + excerpt
		}
		return excerpt
	}
	return cut(old), cut(now)
}

// wordStart returns where the word at an offset starts, or the character if that is further back than reach.
func wordStart(text string, at, reach int) int {
	if start := strings.LastIndexByte(text[:at], ' ') + 1; at-start <= reach {
		return start
	}
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
