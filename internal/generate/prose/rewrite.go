package prose

import (
	"bytes"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A rewriter is the first pass. Each of its methods that takes the rest of the text
// handles the construct at its start, and returns how many bytes that took.
type rewriter struct {
	whole string
	out   []byte

	inLink, inBold          bool
	inTableRow, inQuotation bool
	// topic is whole in lower case, once something has asked what the text speaks of.
	topic string
}

// rewrite returns text without its markup, and with its links marked.
func rewrite(text string) string {
	r := rewriter{whole: text, out: make([]byte, 0, len(text)+8)}
	r.write(text[r.lineStart(text):])
	return document.View(bytes.TrimSpace(r.out))
}

func (r *rewriter) write(text string) {
	for text != "" {
		plain := nextSpecial(text, 0)
		r.words(text[:plain])
		text = text[plain:]
		if text == "" {
			return
		}
		taken := r.construct(text)
		if taken == 0 {
			r.out = append(r.out, text[0])
			taken = 1
		}
		text = text[taken:]
	}
}

// construct returns 0 if the special byte at the start of rest stands for itself.
func (r *rewriter) construct(rest string) int {
	switch rest[0] {
	case '`':
		size := codeLength(rest)
		r.verbatim(rest[:size])
		return size
	case '<':
		return r.element(rest)
	case '&':
		return r.entity(rest)
	case '[':
		return r.link(rest)
	case ']':
		return r.strayTarget(rest)
	case '*':
		return r.bold(rest)
	case '\\':
		if first(rest[1:]) == '_' && last(r.out) != '\\' && !r.speaksOf("escap", "wildcard") {
			return 1 // Markdown's other escapes are as likely to be part of a pattern.
		}
		return 0
	case ':':
		return r.bareURL(rest)
	case '\n':
		return r.lineEnd(rest)
	}
	return 1 // The text's own control characters must not pass for marks.
}

// words writes text that holds no markup, without the spaces that removed markup leaves doubled.
func (r *rewriter) words(text string) {
	if c := last(r.out); c == ' ' || c == '\n' || c == 0 {
		text = trimLeftSpace(text)
	}
	for r.inTableRow {
		before, after, padded := strings.Cut(text, "  ")
		if !padded {
			break
		}
		r.out = append(append(r.out, before...), ' ')
		text = strings.TrimLeft(after, " ")
	}
	r.out = append(r.out, text...)
}

// verbatim writes text as it is.
func (r *rewriter) verbatim(text string) { r.out = append(r.out, unmarked(text)...) }

// code writes text as a code span, or as a block if it has several lines.
func (r *rewriter) code(text string) {
	switch {
	case text == "":
	case strings.Contains(text, "`"):
		r.verbatim(text)
	case strings.Contains(text, "\n"):
		r.breakLine(1)
		r.verbatim("```\n" + text + "\n```\n")
	default:
		r.out = append(r.out, '`')
		r.verbatim(text)
		r.out = append(r.out, '`')
	}
}

// sample keeps the first size bytes of rest as code, since they show markup and are not formatted by it.
// It takes in the rest of the word on each side, so that a path with a placeholder stays in one piece.
func (r *rewriter) sample(rest string, size int) int {
	const (
		breaks      = " \t\n`\x01\x02"
		longestWord = 200
	)
	recent := r.recent(longestWord)
	head := strings.TrimLeft(recent[strings.LastIndexAny(recent, breaks)+1:], `("'`)
	tail := window(rest[size:], longestWord)
	if end := strings.IndexAny(tail, breaks+",<"); end >= 0 {
		tail = tail[:end]
	}
	size += len(strings.TrimRight(tail, `.;:!?)"'`))
	r.out = r.out[:len(r.out)-len(head)]
	r.code(head + rest[:size])
	return size
}

// recent returns the last bytes that were written.
func (r *rewriter) recent(size int) string { return string(r.out[max(0, len(r.out)-size):]) }

// trimLine takes the space off the end of the line that is being written.
func (r *rewriter) trimLine() {
	for c := last(r.out); c == ' ' || c == '\t' || c == '\r'; c = last(r.out) {
		r.out = r.out[:len(r.out)-1]
	}
}

// breakLine ends the output with so many line ends, unless it is empty or has just begun a list's item.
func (r *rewriter) breakLine(count int) {
	if bytes.HasSuffix(r.out, []byte("\n- ")) || string(r.out) == "- " {
		return
	}
	r.trimLine()
	for len(r.out) > 0 && !bytes.HasSuffix(r.out, []byte("\n\n"[:count])) {
		r.out = append(r.out, '\n')
	}
}

// speaksOf reports whether the text has one of these words, other than in a URL or a file's name.
func (r *rewriter) speaksOf(words ...string) bool {
	if r.topic == "" {
		const enough = 2000
		r.topic = strings.ToLower(window(r.whole, enough))
	}
	for _, word := range words {
		before, after, found := strings.Cut(r.topic, word)
		for found && among(last(before), "./") {
			before, after, found = strings.Cut(after, word)
		}
		if found {
			return true
		}
	}
	return false
}

// speaksOfMarkup reports whether the text may be about an input that itself takes markup.
func (r *rewriter) speaksOfMarkup() bool {
	return r.speaksOf("html", "markup", "markdown", "mrkdwn", "xml", "ssml", "rich text", "rich-text",
		"allowed tags", "supported tags", "following tags", "formatting")
}

// introducesSample reports whether what comes next is announced as an example of markup.
func (r *rewriter) introducesSample() bool {
	before := r.recent(len(`for example, "`) + 2)
	isQuoted := among(last(before), `"'`)
	before = strings.TrimRight(before, ` ,:"'`)
	isExample := hasAnySuffix(before, "e.g.", "E.g.", "eg.", "xample", "such as", " like", " use", "Use", "syntax")
	return (isQuoted || isExample) && r.speaksOfMarkup()
}

// codeLength returns the length of the code span or fenced block at the start of text.
// For backticks that nothing closes it returns their own length.
func codeLength(text string) int {
	const longestSpan = 2000
	ticks := len(text) - len(strings.TrimLeft(text, "`"))
	inside := text[ticks:]
	if ticks < len("```") {
		inside = window(inside, longestSpan)
	}
	end := strings.Index(inside, text[:min(ticks, len("```"))])
	switch {
	case end < 0 && ticks >= len("```"):
		return len(text)
	case end < 0, ticks < len("```") && strings.Contains(inside[:end], "\n\n"):
		return ticks
	}
	return len(text) - len(strings.TrimLeft(text[ticks+end:], "`"))
}

// unmarked returns text without the marks around links.
func unmarked(text string) string {
	if strings.IndexByte(text, linkStart) < 0 && strings.IndexByte(text, linkEnd) < 0 {
		return text
	}
	var kept strings.Builder
	writeUnmarked(&kept, text)
	return kept.String()
}

func writeUnmarked(out *strings.Builder, text string) {
	for piece := range strings.SplitSeq(text, string(linkStart)) {
		for words := range strings.SplitSeq(piece, string(linkEnd)) {
			out.WriteString(words)
		}
	}
}
