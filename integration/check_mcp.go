package integration

func (c *checker) checkMCP() {
	s := c.def.MCP
	if s == nil {
		return
	}
	if s.URL == "" && s.Document == "" {
		c.fail([]string{"mcp", "url"}, "is required, unless document holds a saved list")
	}
	c.checkURL([]string{"mcp", "url"}, s.URL)
}
