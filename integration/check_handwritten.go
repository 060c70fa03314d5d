package integration

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

var toolName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

const intentIsKept = `a tool that waits cannot have an input named "intent", which is kept for the agent's own sentence; rename it`

// A use is one expression in an action.
type use struct {
	input string
	path  []string
}

func (c *checker) checkHandWritten() {
	uses := map[string][]use{}
	for name, a := range c.def.Actions {
		uses[name] = c.checkRequest([]string{"actions", name, "request"}, &a.Request)
	}
	for name, tool := range c.def.Tools {
		path := []string{"tools", name}
		if !toolName.MatchString(name) || len(name) > naming.MaxLength {
			c.fail(path, "a tool's name is lowercase words joined by dashes, starts with a letter, and has at most 64 characters")
		}
		if tool.Does == "" {
			c.fail(under(path, "does"), "is required: the name of an action")
		}
		if strings.TrimSpace(tool.Description) == "" {
			c.fail(under(path, "description"), "is required: it tells the model what the tool is for")
		}
		if tool.Approval != nil {
			c.checkOverride(under(path, "approval"), *tool.Approval)
			if _, has := tool.Inputs[approvaldefaults.Intent]; has && !tool.Approval.Free {
				c.fail(under(path, "inputs", approvaldefaults.Intent), intentIsKept)
			}
		}
		for input, in := range tool.Inputs {
			c.checkInput(under(path, "inputs", input), input, in)
		}
		for _, u := range uses[tool.Does] {
			if _, has := tool.Inputs[u.input]; !has {
				c.fail(u.path, "the tool %s has no input %q%s", name, u.input, naming.Suggest(u.input, slices.Collect(maps.Keys(tool.Inputs))))
			}
		}
	}
}

func (c *checker) checkInput(path []string, name string, in Input) {
	types := []string{"string", "integer", "number", "boolean", "object", "array"}
	if !naming.Legal(name) {
		c.fail(path, "an input's name "+legalInputName, name)
	}
	switch {
	case in.Type != "" && in.Schema != nil:
		c.fail(under(path, "schema"), "cannot stand beside type: give one of them")
	case in.Type != "" && !slices.Contains(types, in.Type):
		c.fail(under(path, "type"), "must be one of %s, not %q", strings.Join(types, ", "), in.Type)
	case in.Schema != nil:
		c.checkSchema(under(path, "schema"), in)
	}
}

// checkSchema is stricter than the reading of a description, which drops what it
// cannot use: here the author can mend it.
func (c *checker) checkSchema(path []string, in Input) {
	s, err := in.schema(nil)
	if err != nil || !strings.HasPrefix(strings.TrimSpace(string(in.Schema)), "{") {
		c.fail(path, "must be a JSON Schema object")
		return
	}
	for _, broken := range schema.Write(s, schema.DefaultBytes).Broken {
		c.fail(path, "%s", broken.Message)
	}
	var typed struct{ Type json.RawMessage }
	if json.Unmarshal(in.Schema, &typed) == nil && typed.Type != nil && s.Resolved().Types == 0 {
		c.fail(under(path, "type"), "%s is not a type of JSON Schema", typed.Type)
	}
}

// checkRequest returns the expressions that the request holds.
func (c *checker) checkRequest(path []string, r *toolspec.Request) []use {
	var uses []use
	text := func(path []string, template string) {
		t, err := action.Parse(template)
		if err != nil {
			c.fail(path, "%v", err)
		}
		for _, p := range t {
			if p.Input != "" {
				uses = append(uses, use{p.Input, path})
			}
		}
	}
	key := func(path []string, key string) {
		if strings.Contains(key, "${{") {
			c.fail(path, "an expression can stand in a value, and not in a key")
		}
	}
	var tree func(path []string, n document.Node)
	tree = func(path []string, n document.Node) {
		text(path, n.Text())
		for name, value := range n.Members() {
			key(under(path, name), name)
			tree(under(path, name), value)
		}
		for i, item := range slices.Collect(n.Items()) {
			tree(under(path, strconv.Itoa(i)), item)
		}
	}
	raw := func(path []string, value json.RawMessage) {
		if n, err := wire.Parse("value", value); err == nil {
			tree(path, n)
		} else if value != nil {
			c.fail(path, "must be JSON")
		}
	}

	if !httpguts.ValidHeaderFieldName(r.Method) {
		c.fail(under(path, "method"), "must be an HTTP method, such as GET or POST")
	}
	if origin, _, err := action.Origin(r.URL); err != nil {
		c.fail(under(path, "url"), "%v", err)
	} else {
		c.checkURL(under(path, "url"), origin.String())
		text(under(path, "url"), r.URL)
	}
	for name, value := range r.Query {
		key(under(path, "query", name), name)
		raw(under(path, "query", name), value)
	}
	c.checkHeaders(under(path, "headers"), r.Headers)
	for name, value := range r.Headers {
		text(under(path, "headers", name), value)
	}
	raw(under(path, "body"), r.Body)
	c.checkAuth(under(path, "auth"), r.Auth)
	return uses
}
