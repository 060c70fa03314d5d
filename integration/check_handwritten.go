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
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

var toolName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

const intentIsKept = `a tool that waits cannot have an input named "intent", ` +
	`which is kept for the agent's own sentence; rename it`

// An inputUse is one expression in an action.
type inputUse struct {
	input string
	path  []string
}

func (c *checker) checkHandWritten() {
	uses := map[string][]inputUse{}
	for name, a := range c.def.Actions {
		request := requestChecker{checker: c}
		request.check([]string{"actions", name, "request"}, &a.Request)
		uses[name] = request.uses
	}
	for name, tool := range c.def.Tools {
		c.checkTool(name, tool)
		c.checkBody(name, tool, uses[tool.Does])
		for _, use := range uses[tool.Does] {
			if _, has := tool.Inputs[use.input]; !has {
				hint := naming.Suggest(use.input, slices.Collect(maps.Keys(tool.Inputs)))
				c.Add(diagnostic.Invalid, use.path, "the tool %s has no input %q%s", name, use.input, hint)
			}
		}
	}
}

func (c *checker) checkToolName(path []string, name string) {
	if !toolName.MatchString(name) || len(name) > naming.MaxLength {
		c.Add(diagnostic.Invalid, path,
			"a tool's name is lowercase words joined by dashes, starts with a letter, and has at most 64 characters")
	}
}

func (c *checker) checkTool(name string, tool Tool) {
	path := []string{"tools", name}
	c.checkToolName(path, name)
	if tool.Does == "" {
		c.Add(diagnostic.Missing, under(path, "does"), "is required: the name of an action")
	}
	if strings.TrimSpace(tool.Description) == "" {
		c.Add(diagnostic.Missing, under(path, "description"), "is required: it tells the model what the tool is for")
	}
	if tool.Approval != nil {
		c.checkOverride(under(path, "approval"), *tool.Approval)
		_, takesIntent := tool.Inputs[approvaldefaults.Intent]
		if takesIntent && !tool.Approval.Free {
			c.Add(diagnostic.Conflict, under(path, "inputs", approvaldefaults.Intent), intentIsKept)
		}
	}
	c.checkAnswerFields(path, tool.Fields, tool.Hide)
	for input, in := range tool.Inputs {
		c.checkInput(under(path, "inputs", input), input, in)
	}
}

func (c *checker) checkInput(path []string, name string, in Input) {
	types := []string{"string", "integer", "number", "boolean", "object", "array", fileType}
	if !naming.Legal(name) {
		c.Add(diagnostic.Invalid, path, "an input's name "+legalInputName, name)
	}
	switch {
	case in.Type != "" && in.Schema != nil:
		c.Add(diagnostic.Conflict, under(path, "schema"), "cannot stand beside type: give one of them")
	case in.Type != "" && !slices.Contains(types, in.Type):
		c.Add(diagnostic.Invalid, under(path, "type"), "must be one of %s, not %q", strings.Join(types, ", "), in.Type)
	case in.Schema != nil:
		c.checkSchema(under(path, "schema"), in.Schema)
	}
}

// checkSchema is stricter than the reading of a description, which drops what it
// cannot use. Here the author can mend it.
func (c *checker) checkSchema(path []string, written json.RawMessage) {
	s, err := readSchema(string(written), false, nil)
	if err != nil || !strings.HasPrefix(strings.TrimSpace(string(written)), "{") {
		c.Add(diagnostic.WrongType, path, "must be a JSON Schema object")
		return
	}
	for _, broken := range schema.Write(s, schema.DefaultBytes).Broken {
		c.Add(diagnostic.Invalid, path, "%s", broken.Message)
	}
	var typed struct{ Type json.RawMessage }
	err = json.Unmarshal(written, &typed)
	if err == nil && typed.Type != nil && s.Resolved().Types == 0 {
		c.Add(diagnostic.Invalid, under(path, "type"), "%s is not a type of JSON Schema", typed.Type)
	}
}

// A requestChecker checks one action's request, and gathers the expressions that it holds.
type requestChecker struct {
	*checker
	uses []inputUse
}

func (c *requestChecker) check(path []string, r *toolspec.Request) {
	if !httpguts.ValidHeaderFieldName(r.Method) {
		c.Add(missingOrInvalid(r.Method), under(path, "method"), "must be an HTTP method, such as GET or POST")
	}
	c.checkURLTemplate(under(path, "url"), r.URL)
	for name, value := range r.Query {
		c.checkKey(under(path, "query", name), name)
		c.checkJSON(under(path, "query", name), value)
	}
	c.checkHeaders(under(path, "headers"), r.Headers)
	for name, value := range r.Headers {
		c.checkText(under(path, "headers", name), value)
	}
	c.checkJSON(under(path, "body"), r.Body)
	c.checkAuth(under(path, "auth"), r.Auth)
}

// missingOrInvalid returns the code for a required value that was refused.
func missingOrInvalid(value string) diagnostic.Code {
	if value == "" {
		return diagnostic.Missing
	}
	return diagnostic.Invalid
}

func (c *requestChecker) checkURLTemplate(path []string, template string) {
	origin, _, err := action.Origin(template)
	if err != nil {
		c.Add(missingOrInvalid(template), path, "%v", err)
		return
	}
	c.CheckURL(path, origin.String())
	c.checkText(path, template)
}

func (c *requestChecker) checkText(path []string, text string) {
	template, err := action.Parse(text)
	if err != nil {
		c.Add(diagnostic.Invalid, path, "%v", err)
	}
	for _, piece := range template {
		if piece.Input != "" {
			c.uses = append(c.uses, inputUse{input: piece.Input, path: path})
		}
	}
}

func (c *requestChecker) checkKey(path []string, key string) {
	if strings.Contains(key, "${{") {
		c.Add(diagnostic.Invalid, path, "an expression can stand in a value, and not in a key")
	}
}

func (c *requestChecker) checkJSON(path []string, value json.RawMessage) {
	if value == nil {
		return
	}
	tree, err := wire.Parse("value", value)
	if err != nil {
		c.Add(diagnostic.Syntax, path, "must be JSON")
		return
	}
	c.checkTree(path, tree)
}

func (c *requestChecker) checkTree(path []string, n document.Node) {
	c.checkText(path, n.Text())
	for name, value := range n.Members() {
		c.checkKey(under(path, name), name)
		c.checkTree(under(path, name), value)
	}
	for i, item := range slices.Collect(n.Items()) {
		c.checkTree(under(path, strconv.Itoa(i)), item)
	}
}
