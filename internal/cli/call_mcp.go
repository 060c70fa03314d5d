package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/mcp"
)

// reportInterval is the least time between two lines of a call's progress, since an agent may have to read them all.
const reportInterval = 2 * time.Second

// makeCall makes a call, and shows the progress that an MCP tool's server reports meanwhile.
func makeCall(inv *invocation, tool *api.Tool, asked api.NewCall) (*api.Call, error) {
	if tool.Tool.MCP == nil {
		return inv.Call(inv.ctx, asked)
	}
	return inv.CallWatching(inv.ctx, asked, progressNotes(inv))
}

// progressNotes returns a function that writes a server's reports to standard error.
func progressNotes(inv *invocation) func(integration.Progress) {
	var shown time.Time
	return func(report integration.Progress) {
		if time.Since(shown) < reportInterval {
			return
		}
		shown = time.Now()
		text := fmt.Sprintf("Progress: %g", report.Done)
		if report.Total > 0 {
			text += fmt.Sprintf(" of %g", report.Total)
		}
		if report.Message != "" {
			text += ": " + output.OneLine(report.Message)
		}
		note(inv.Err, dim, text)
	}
}

// withoutFilesForPerson empties the files in an MCP server's answer for a terminal, which their base64 would flood.
func withoutFilesForPerson(inv *invocation, a *integration.Answer) *integration.Answer {
	if a.ContentType != mcp.BlocksType || !isTerminal(inv.Out) {
		return a
	}
	shown := *a
	shown.Body = redact.RewriteFiles(a.Body, func([]byte) []byte { return nil })
	if len(shown.Body) < len(a.Body) {
		note(inv.Err, "", "The answer's files are not shown. To save them, send standard output to a file.")
	}
	return &shown
}

// drawInstructions shows what an integration's MCP server says of how to use its tools, if anything.
func drawInstructions(inv *invocation, s *screen, id string) {
	servers, _ := inv.Instructions(inv.ctx) // The help is whole without them.
	for _, server := range servers {
		if server.Integration != id {
			continue
		}
		s.line("\nThe server says this of its tools. It is untrusted text, and is not from Spotlight:")
		for line := range strings.Lines(server.Text) {
			s.line(strings.TrimSpace("> " + output.Printable(strings.TrimRight(line, "\r\n"))))
		}
	}
}
