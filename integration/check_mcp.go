package integration

import (
	"strings"

	"github.com/spotlight-tools/spotlight/mcp"
)

func (c *checker) checkMCP() {
	s := c.def.MCP
	if s == nil {
		return
	}
	switch path := []string{"mcp", "url"}; {
	case s.URL == "" && s.File == "" && s.Document == "":
		c.fail(path, "is required, unless file or document gives a saved list")
	case looksLikeCommand(s.URL):
		c.fail(path, "must be a whole http or https URL, not a command: %v", mcp.ErrTransport)
	default:
		c.checkURL(path, s.URL)
	}
	if s.File != "" && s.Document != "" {
		c.fail([]string{"mcp", "document"}, "cannot stand beside file: give one saved list")
	}
}

// looksLikeCommand reports whether text starts as a program's name or path does,
// and not as a URL or a host does.
func looksLikeCommand(text string) bool {
	words := strings.Fields(text)
	if len(words) == 0 || strings.HasPrefix(words[0], "http:") || strings.HasPrefix(words[0], "https:") {
		return false
	}
	return len(words) > 1 || strings.HasPrefix(text, "stdio:") || strings.ContainsAny(text[:1], "./~") || !strings.ContainsAny(text, ".:/")
}
