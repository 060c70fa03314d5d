package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

type diffReport struct {
	Added   []string          `json:"added"`
	Removed []string          `json:"removed"`
	Changed []string          `json:"changed"`
	Changes []toolspec.Change `json:"changes"`
}

func newDiffReport(changes []toolspec.Change) *diffReport {
	r := &diffReport{Added: []string{}, Removed: []string{}, Changed: []string{}, Changes: changes}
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
	text := count(len(r.Added), "tool", "tools") + " added, " +
		count(len(r.Removed), "removed", "removed") + ", " +
		count(len(r.Changed), "changed", "changed") + "."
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
type diffRow output.SharedChange

func (r *diffReport) sections() []diffSection {
	impacts := []toolspec.Impact{toolspec.Sensitive, toolspec.Breaking, toolspec.Minor}
	sections := []diffSection{
		{title: "Sensitive", colour: red},
		{title: "Breaking", colour: yellow},
		{title: "Minor", colour: green},
	}
	for _, c := range output.ShareChanges(r.Changes) {
		section := &sections[slices.Index(impacts, c.Impact)]
		section.rows = append(section.rows, diffRow(c))
	}
	return slices.DeleteFunc(sections, func(s diffSection) bool { return len(s.rows) == 0 })
}

// subject names the row's tools. quote marks text that came from a source.
func (row diffRow) subject(quote func(string) string) string {
	switch {
	case len(row.Tools) > 1:
		return quote(row.Tools[0]) + ", " + quote(row.Tools[1]) + " and " + count(len(row.Tools)-2, "more", "more")
	case row.Tools[0] == "":
		return "The integration"
	}
	return quote(row.Tools[0])
}

func (row diffRow) text(quote func(string) string) string {
	const excerptBytes = 100
	c := row.Change
	if c.Impact != toolspec.Sensitive || c.Kind == toolspec.InputAdded || c.Kind == toolspec.InputRequired {
		c.Old, c.New = output.Excerpts(c.Old, c.New, excerptBytes)
	}
	return output.ChangeText(c, quote)
}

func (r *diffReport) writeTable(w io.Writer) error {
	s := newScreen(w)
	for _, section := range r.sections() {
		s.line(s.paint(section.colour, section.title))
		previous := ""
		for _, row := range section.rows {
			if subject := row.subject(visibleLine); subject != previous {
				s.paragraph(2, bold, subject)
				previous = subject
			}
			for i, line := range wrap(row.text(visibleLine), s.width-6, ' ') {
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
				rest := count(len(section.rows)-i, "more change", "more changes")
				fmt.Fprintf(&b, "- and %s, which `--format json` lists\n", rest)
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
	text = cmp.Or(visibleLine(text), " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
