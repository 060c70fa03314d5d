package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A shownCall is a call with what its inputs hold in base64.
type shownCall struct {
	api.Call `json:",inline"`
	Contents []shownContent `json:"contents,omitempty"`
}

// A shownContent is a decoded value. Its bytes are among the inputs already, so only a text is repeated.
type shownContent struct {
	Input       string `json:"input"`
	Filename    string `json:"filename,omitempty"`
	ContentType string `json:"contentType,omitempty"`
	Size        int    `json:"size"`
	// Text is empty for binary data.
	Text string `json:"text,omitempty"`
}

// withContents decodes a call's files and base64 for a person. An agent knows what it sent.
func withContents(inv *invocation, call api.Call) (*shownCall, error) {
	shown := &shownCall{Call: call}
	contents, err := inv.Contents(inv.ctx, call.ID)
	if api.CodeOf(err) == api.Forbidden {
		return shown, nil
	}
	for _, c := range contents {
		text, _ := c.Text()
		shown.Contents = append(shown.Contents, shownContent{
			Input:       c.Input(),
			Filename:    c.Filename,
			ContentType: c.ContentType,
			Size:        len(c.Data),
			Text:        text,
		})
	}
	return shown, err
}

// drawContents starts each line of a text with a bar, so that none can pass for the command's own.
func drawContents(s *screen, contents []shownContent) {
	for _, c := range contents {
		facts := []string{c.Filename, c.ContentType, count(c.Size, "byte", "bytes")}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		about := fmt.Sprintf("%s (%s)", c.Input, strings.Join(facts, ", "))
		s.line("")
		s.line(s.paint(bold, "Decoded") + " " + visibleLine(about))
		if c.Text == "" {
			s.line("  It is not text. To save it: spotlight inbox save ID INPUT FILE")
		}
		for line := range strings.Lines(strings.ReplaceAll(c.Text, "\r\n", "\n")) {
			s.line(s.paint(dim, "  | ") + review.Visible(output.Printable(strings.TrimSuffix(line, "\n"))))
		}
	}
}
