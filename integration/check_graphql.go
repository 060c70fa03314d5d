package integration

func (c *checker) checkGraphQL() {
	s := c.def.GraphQL
	if s == nil {
		return
	}
	if s.URL == "" && s.Document == "" && len(s.Files) == 0 {
		c.fail([]string{"graphql", "url"}, "is required, unless document or files gives the schema")
	}
	c.checkURL([]string{"graphql", "url"}, s.URL)
}
