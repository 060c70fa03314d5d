package schema

import (
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/prose"
)

// Prose returns a node's text without the space around it, and with plain line ends.
func Prose(n document.Node) string {
	return strings.ReplaceAll(strings.TrimSpace(n.Text()), "\r\n", "\n")
}

// Sentences joins two pieces of prose, either of which may be empty.
func Sentences(first, second string) string {
	switch {
	case first == "" || second == "":
		return first + second
	case first[len(first)-1] == '.':
		return first + " " + second
	}
	return first + "\n" + second
}

// Named puts a value's own name before its description, for a value that is shown under an alias.
func Named(name, description string) string {
	switch {
	case description == "":
		return strings.Clone(name)
	case strings.HasPrefix(description, name):
		return description
	}
	return name + ": " + description
}

// NeededWithBody is added to the description of a required property of an optional body.
const NeededWithBody = "Required if any input of the body is given."

// Clip shortens prose to at most limit characters. It ends at a sentence, or
// failing that at a word, with an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := -1 // the offset of the last character that fits
	count := 0
	for i := range text {
		count++
		if count == limit {
			end = i
		} else if count > limit {
			break
		}
	}
	if count <= limit {
		return text
	}
	for i := end; i > 0; i-- {
		spaced := text[i] == ' ' || text[i] == '\n'
		head := text[:i]
		switch {
		case spaced && strings.IndexByte(".!?", text[i-1]) >= 0 && !prose.EndsAbbreviated(head),
			strings.HasSuffix(head, "。"),
			strings.HasPrefix(text[i:], "\n\n") && i > end/2:
			return strings.TrimSpace(head)
		}
	}
	if i := strings.LastIndexAny(text[:end], " \n"); i > end/2 {
		end = i
	}
	return strings.TrimSpace(text[:end]) + "…"
}
