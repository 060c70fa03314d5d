package integration

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// deepestSelection is the most that graphql.depth can be.
const deepestSelection = 5

func (c *checker) checkGraphQL() {
	s, path := c.def.GraphQL, []string{"graphql"}
	if s == nil {
		return
	}
	switch {
	case s.URL == "" && s.Document == "" && len(s.Files) == 0:
		c.fail(under(path, "url"), "is required, unless document or files gives the schema")
	case s.Document != "" && len(s.Files) > 0:
		c.fail(under(path, "files"), "cannot stand beside document: give one of them")
	}
	c.checkURL(under(path, "url"), s.URL)
	for i, file := range s.Files {
		at := under(path, "files", strconv.Itoa(i))
		if c.checkLocation(at, file); strings.TrimSpace(file) == "" {
			c.fail(at, "must not be empty")
		}
	}
	// Zero stands for the default in Go, but is a mistake where it was written.
	written := c.def.written.Get("graphql").Get("depth").Text()
	if s.Depth < 0 || s.Depth > deepestSelection || s.Depth == 0 && written == "0" {
		c.fail(under(path, "depth"), "must be from 1 to %d, not %d", deepestSelection, s.Depth)
	}
	for name, schema := range s.Scalars {
		c.checkScalar(under(path, "scalars", name), schema)
	}
}

func (c *checker) checkScalar(path []string, schema json.RawMessage) {
	if !slices.Contains([]jsontext.Kind{'{', 't'}, jsontext.Value(schema).Kind()) {
		c.fail(path, "must be a JSON Schema, such as {type: string}")
	} else if _, err := toolspec.NewChecker(schema); err != nil {
		c.fail(path, "is not a valid JSON Schema: %v", err)
	}
}
