package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/spotlight-tools/spotlight/internal/render/output"
)

// A colour is an ANSI select-graphic-rendition parameter.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// A screen writes text for people, coloured only on a terminal.
type screen struct {
	out      *bufio.Writer
	width    int
	coloured bool
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func newScreen(w io.Writer) *screen {
	s := &screen{out: bufio.NewWriter(w), width: 80}
	if f, ok := w.(*os.File); ok && isTerminal(w) {
		s.coloured = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width >= 40 {
			s.width = width
		}
	}
	return s
}

// paint colours text. An empty colour leaves it as it is.
func (s *screen) paint(c colour, text string) string {
	if !s.coloured || c == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// line writes text that is already printable. If that fails, flush returns the error.
func (s *screen) line(text string) {
	_, _ = s.out.WriteString(text)
	_ = s.out.WriteByte('\n')
}

func (s *screen) flush() error { return s.out.Flush() }

// paragraph writes untrusted text, wrapped at spaces, with each line indented.
func (s *screen) paragraph(indent int, c colour, text string) {
	for _, line := range wrap(output.OneLine(text), s.width-indent, ' ') {
		s.line(strings.Repeat(" ", indent) + s.paint(c, line))
	}
}

// wrap breaks text before a separator, into lines of at most width characters.
// A word that is longer than a line stays whole.
func wrap(text string, width int, separator byte) []string {
	var lines []string
	for {
		limit := 0
		for range max(width, 1) {
			_, size := utf8.DecodeRuneInString(text[limit:])
			limit += size
		}
		if limit == len(text) {
			break
		}
		cut := strings.LastIndexByte(text[:limit+1], separator)
		if cut <= 0 {
			next := strings.IndexByte(text[limit:], separator)
			if next < 0 {
				break
			}
			cut = limit + next
		}
		lines = append(lines, text[:cut])
		text = strings.TrimLeft(text[cut:], " ")
	}
	return append(lines, text)
}

func columns(text string) int { return utf8.RuneCountInString(text) }

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-columns(text)))
}

// note writes untrusted text as one unwrapped line, which a script can match and a person can paste.
func note(w io.Writer, c colour, text string) {
	s := newScreen(w)
	oneLine := strings.ReplaceAll(text, "\n", " ")
	s.line(s.paint(c, output.Printable(oneLine)))
	_ = s.flush() // there is nowhere left to report it
}

// warn writes a warning as a note.
func warn(w io.Writer, format string, args ...any) {
	note(w, yellow, "warning: "+fmt.Sprintf(format, args...))
}

// grid writes untrusted text in columns, under a heading.
func (s *screen) grid(heading []string, rows [][]string) {
	rows = append([][]string{heading}, rows...)
	widths := make([]int, len(heading))
	for _, row := range rows {
		for i := range row {
			row[i] = output.OneLine(row[i])
			widths[i] = max(widths[i], columns(row[i]))
		}
	}
	for n, row := range rows {
		line := ""
		for i, cell := range row {
			line += pad(cell, widths[i]+2)
		}
		line = strings.TrimRight(line, " ")
		if n == 0 {
			line = s.paint(dim, line)
		}
		s.line(line)
	}
}

// fact writes untrusted text after a label. It writes nothing if the text is empty.
func (s *screen) fact(label string, c colour, text string) {
	const indent = 10
	if text == "" {
		return
	}
	lead := s.paint(dim, pad(label, indent))
	for _, line := range wrap(visibleLine(text), s.width-indent, ' ') {
		s.line(lead + s.paint(c, line))
		lead = pad("", indent)
	}
}
