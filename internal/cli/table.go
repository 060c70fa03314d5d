package cli

import (
	"io"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// writeTable lists a set's tools for a person. No name or path is shortened: if
// many would not fit on one line, every tool gets two.
func writeTable(w io.Writer, set *toolspec.Set) error {
	s := newScreen(w)
	const indent = len("waits  ")
	nameWidth, methodWidth := len("TOOL"), 0
	for i := range set.Tools {
		method, _ := request(&set.Tools[i])
		nameWidth, methodWidth = max(nameWidth, columns(set.Tools[i].Name)), max(methodWidth, min(columns(method), 8))
	}
	column, overflowing := indent+nameWidth+2, 0
	for i := range set.Tools {
		if _, target := request(&set.Tools[i]); column+methodWidth+1+columns(target) > s.width {
			overflowing++
		}
	}
	stacked := overflowing > len(set.Tools)/10 || s.width-column < 24
	if stacked {
		column = indent + 2
	} else if len(set.Tools) > 0 {
		s.line(s.paint(dim, pad("CALL", indent)+pad("TOOL", nameWidth+2)+"REQUEST"))
	}

	usual := approvaldefaults.DefaultReason(set.Name)
	for i := range set.Tools {
		t := &set.Tools[i]
		name := output.OneLine(t.Name)
		lead := s.paint(green, "runs") + "   " + s.paint(bold, name)
		if t.Approval != nil {
			lead = s.paint(yellow, "waits") + "  " + s.paint(bold, name)
		}
		if stacked {
			s.line(lead)
			lead = pad("", column)
		} else {
			lead += pad("", nameWidth+2-columns(name))
		}
		method, target := request(t)
		lead += pad(output.OneLine(method), methodWidth) + " "
		for _, part := range wrap(output.OneLine(target), s.width-column-methodWidth-1, '/') {
			s.line(lead + part)
			lead = pad("", column+methodWidth+1)
		}
		if t.Approval != nil && t.Approval.Because != usual {
			s.paragraph(indent+2, yellow, "because: "+t.Approval.Because)
		}
	}
	writeCounts(s, set, usual)
	return s.flush()
}

// request is a tool's route without an action's query, which may hold a token.
func request(t *toolspec.Tool) (method, target string) {
	address := t.Address()
	if method, target, _ = strings.Cut(address.Operation, " "); t.Action != nil {
		target = address.Origin + target
	}
	return method, target
}

func writeCounts(s *screen, set *toolspec.Set, usual string) {
	waiting, usually := 0, 0
	for i := range set.Tools {
		if approval := set.Tools[i].Approval; approval != nil {
			if waiting++; approval.Because == usual {
				usually++
			}
		}
	}
	if len(set.Tools) > 0 {
		s.line("")
	}
	switch usually {
	case 0:
	case waiting:
		s.paragraph(0, "", "Why a tool waits: "+usual)
	default:
		s.paragraph(0, "", "Why a tool waits, where no reason is shown: "+usual)
	}
	counts := []string{count(len(set.Tools)-waiting, "runs", "run") + " without asking", count(waiting, "waits", "wait") + " for approval"}
	summary := count(len(set.Tools), "tool", "tools") + " in " + set.Integration + ": " + strings.Join(counts, ", ") + "."
	if d := set.Described; d != nil && d.LeftOut+d.PassedOver > 0 {
		s.paragraph(0, "", count(d.Operations, "operation", "operations")+" in the source: "+
			count(d.LeftOut, "left out", "left out")+", "+count(d.PassedOver, "passed over", "passed over")+".")
	}
	s.paragraph(0, bold, summary)
}
