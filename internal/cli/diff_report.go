package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
)

type diffReport struct {
	Added   []string          `json:"added"`
	Removed []string          `json:"removed"`
	Changed []string          `json:"changed"`
	Changes []toolspec.Change `json:"changes"`
}

func newDiffReport(changes []toolspec.Change) *diffReport {
	r := &diffReport{[]string{}, []string{}, []string{}, changes}
	for _, c := range changes {
		switch {
		case c.Kind == toolspec.ToolAdded:
			r.Added = append(r.Added, c.Tool)
		case c.Kind == toolspec.ToolRemoved:
			r.Removed = append(r.Removed, c.Tool)
		case c.Tool != "":
			r.Changed = append(r.Changed, c.Tool)
		}
	}
	for _, names := range []*[]string{&r.Added, &r.Removed, &r.Changed} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return r
}

func (r *diffReport) summary() string {
	if len(r.Changes) == 0 {
		return "No changes."
	}
	text := count(len(r.Added), "tool", "tools") + " added, " + count(len(r.Removed), "removed", "removed") + ", " + count(len(r.Changed), "changed", "changed") + "."
	freed := 0
	for _, c := range r.Changes {
		if c.Kind == toolspec.NoLongerWaits {
			freed++
		}
	}
	if freed > 0 {
		text += " " + count(freed, "no longer waits", "no longer wait") + "."
	}
	return text
}

// A diffSection holds the changes of one impact.
type diffSection struct {
	title  string
	colour colour
	rows   []diffRow
}

// A diffRow is a change, and the tools that share it.
type diffRow struct {
	toolspec.Change
	tools []string
}

// sharedFrom is how many tools a change is told once for, such as a new host.
const sharedFrom = 6

func (r *diffReport) sections() []diffSection {
	sharing := map[toolspec.Change][]string{}
	for _, c := range r.Changes {
		// Each tool that stops waiting is named, however many do.
		if tool := c.Tool; c.Kind != toolspec.NoLongerWaits {
			c.Tool = ""
			sharing[c] = append(sharing[c], tool)
		}
	}
	sections := []diffSection{{title: "Sensitive", colour: red}, {title: "Breaking", colour: yellow}, {title: "Minor", colour: green}}
	for _, c := range r.Changes {
		row := diffRow{c, []string{c.Tool}}
		row.Tool = ""
		if tools := sharing[row.Change]; len(tools) >= sharedFrom {
			if row.tools = tools; tools[0] != c.Tool {
				continue
			}
		}
		section := &sections[slices.Index([]toolspec.Impact{toolspec.Sensitive, toolspec.Breaking, toolspec.Minor}, c.Impact)]
		section.rows = append(section.rows, row)
	}
	return slices.DeleteFunc(sections, func(s diffSection) bool { return len(s.rows) == 0 })
}

// subject names the row's tools. quote marks text that came from a source.
func (row diffRow) subject(quote func(string) string) string {
	switch {
	case len(row.tools) > 1:
		return quote(row.tools[0]) + ", " + quote(row.tools[1]) + " and " + count(len(row.tools)-2, "more", "more")
	case row.tools[0] == "":
		return "The integration"
	}
	return quote(row.tools[0])
}

func (row diffRow) text(quote func(string) string) string {
	text := row.Message
	if row.Input != "" {
		text = "input " + quote(row.Input) + " " + text
	} else if row.Field != "" {
		text = quote(row.Field) + " " + text
	}
	old, now := row.Old, row.New
	if row.Impact != toolspec.Sensitive {
		old, now = excerpts(old, now)
	}
	shown := func(value string) string {
		if value == "" {
			return "(none)"
		}
		return quote(value)
	}
	replaced := row.Field != "" || strings.Contains(row.Message, "another")
	switch {
	case old == "" && now == "":
		return text
	case old != "" && now != "" || replaced:
		return text + ": " + shown(old) + " → " + shown(now)
	}
	return text + ": " + quote(cmp.Or(old, now))
}

// excerpts shortens two long texts to the place where they begin to differ.
func excerpts(old, now string) (string, string) {
	const most, lead = 100, 20
	a, b := []rune(plainly(old)), []rune(plainly(now))
	if max(len(a), len(b)) <= most {
		return old, now
	}
	start := 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	start = max(0, start-lead)
	cut := func(text []rune) string {
		excerpt := string(text[start:min(start+most, len(text))])
		if start > 0 {
			excerpt = "…" + excerpt
		}
		if start+most < len(text) {
			excerpt += "…"
		}
		return excerpt
	}
	return cut(a), cut(b)
}

func (r *diffReport) writeTable(w io.Writer) error {
	s := newScreen(w)
	for _, section := range r.sections() {
		s.line(s.paint(section.colour, section.title))
		previous := ""
		for _, row := range section.rows {
			if subject := row.subject(plainly); subject != previous {
				s.paragraph(2, bold, subject)
				previous = subject
			}
			for i, line := range wrap(row.text(plainly), s.width-6, ' ') {
				s.line(pad("", 4+2*min(i, 1)) + line)
			}
		}
		s.line("")
	}
	s.paragraph(0, bold, r.summary())
	return s.flush()
}

// markdownBytes keeps a report within the 65,536 characters of a comment on GitHub.
const markdownBytes = 60_000

func (r *diffReport) writeMarkdown(w io.Writer) error {
	var b strings.Builder
	fmt.Fprintf(&b, "### Tool changes\n\n**%s**\n", r.summary())
	for _, section := range r.sections() {
		fmt.Fprintf(&b, "\n#### %s\n\n", section.title)
		for i, row := range section.rows {
			line := "- " + row.subject(codeSpan) + ": " + row.text(codeSpan) + "\n"
			if b.Len()+len(line) > markdownBytes {
				fmt.Fprintf(&b, "- and %s, which `--format json` lists\n", count(len(section.rows)-i, "more change", "more changes"))
				break
			}
			b.WriteString(line)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// codeSpan keeps text from becoming a link, a mention, an image or HTML.
func codeSpan(text string) string {
	text = cmp.Or(plainly(text), " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
