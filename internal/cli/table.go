package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// writeTable lists a set's tools for a person.
func writeTable(w io.Writer, set *toolspec.Set) error {
	s := newScreen(w)
	layout := layOutTable(set.Tools, s.width)
	if !layout.stacked && len(set.Tools) > 0 {
		s.line(s.paint(dim, pad("CALL", waitsColumn)+pad("TOOL", layout.nameWidth+2)+"REQUEST"))
	}
	usualReason := approvaldefaults.DefaultReason(set.Name)
	for i := range set.Tools {
		t := &set.Tools[i]
		layout.drawRow(s, t)
		if t.Approval != nil && t.Approval.Because != usualReason {
			s.paragraph(waitsColumn+2, yellow, "because: "+t.Approval.Because)
		}
		if condition := t.Approval.Condition(); condition != "" {
			s.paragraph(waitsColumn+2, yellow, "unless: "+condition)
		}
	}
	writeCounts(s, set, usualReason)
	return s.flush()
}

func (l tableLayout) drawRow(s *screen, t *toolspec.Tool) {
	name := output.OneLine(t.Name)
	lead := waitsLabel(s, t) + s.paint(bold, name)
	if l.stacked {
		s.line(lead)
		lead = pad("", l.requestColumn)
	} else {
		lead += pad("", l.nameWidth+2-columns(name))
	}
	method, target := request(t)
	lead += pad(output.OneLine(method), l.methodWidth) + " "
	targetColumn := l.requestColumn + l.methodWidth + 1
	for _, part := range wrap(output.OneLine(target), s.width-targetColumn, '/') {
		s.line(lead + part)
		lead = pad("", targetColumn)
	}
}

// request returns a tool's route. It leaves out an action's query, which may hold a token.
func request(t *toolspec.Tool) (method, target string) {
	address := t.Address()
	method, target, _ = strings.Cut(address.Operation, " ")
	if t.Action != nil {
		// Each hand-written tool has a whole URL of its own.
		target = address.Origin + target
	}
	return method, target
}

func writeCounts(s *screen, set *toolspec.Set, usualReason string) {
	var waiting, withUsualReason int
	for i := range set.Tools {
		approval := set.Tools[i].Approval
		if approval == nil {
			continue
		}
		waiting++
		if approval.Because == usualReason {
			withUsualReason++
		}
	}
	if len(set.Tools) > 0 {
		s.line("")
	}
	switch withUsualReason {
	case 0:
	case waiting:
		s.paragraph(0, "", "Why a tool waits: "+usualReason)
	default:
		s.paragraph(0, "", "Why a tool waits, where no reason is shown: "+usualReason)
	}
	if d := set.Described; d != nil && d.LeftOut+d.PassedOver > 0 {
		s.paragraph(0, "", count(d.Operations, "operation", "operations")+" in the source: "+
			count(d.LeftOut, "left out", "left out")+", "+count(d.PassedOver, "passed over", "passed over")+".")
	}
	s.paragraph(0, bold, fmt.Sprintf("%s in %s: %s without asking, %s for approval.",
		count(len(set.Tools), "tool", "tools"), set.Integration,
		count(len(set.Tools)-waiting, "runs", "run"), count(waiting, "waits", "wait")))
}

// waitsColumn is the width of the column that says whether a tool runs or waits.
const waitsColumn = len("waits  ")

// waitsLabel fills that column.
func waitsLabel(s *screen, t *toolspec.Tool) string {
	if t.Approval != nil {
		return s.paint(yellow, "waits") + "  "
	}
	return s.paint(green, "runs") + "   "
}

// A tableLayout holds the widths of a table of tools.
type tableLayout struct {
	nameWidth, methodWidth int
	// requestColumn is where each request starts.
	requestColumn int
	// stacked puts each request on a line of its own, under the tool's name.
	stacked bool
}

// layOutTable never shortens a name or a path. If many tools would not fit on one line, every tool gets two.
func layOutTable(tools []toolspec.Tool, screenWidth int) tableLayout {
	const (
		maxMethodWidth  = 8
		minRequestWidth = 24
	)
	layout := tableLayout{nameWidth: len("TOOL")}
	for i := range tools {
		method, _ := request(&tools[i])
		layout.nameWidth = max(layout.nameWidth, columns(tools[i].Name))
		layout.methodWidth = max(layout.methodWidth, min(columns(method), maxMethodWidth))
	}
	layout.requestColumn = waitsColumn + layout.nameWidth + 2
	room := screenWidth - layout.requestColumn

	overflowing := 0
	for i := range tools {
		_, target := request(&tools[i])
		if layout.methodWidth+1+columns(target) > room {
			overflowing++
		}
	}
	if overflowing > len(tools)/10 || room < minRequestWidth {
		layout.stacked = true
		layout.requestColumn = waitsColumn + 2
	}
	return layout
}
