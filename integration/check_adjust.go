package integration

import (
	"encoding/json"
	"mime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// checkAdjustment checks one entry of tools.adjust, as far as that needs no source.
func (c *checker) checkAdjustment(path []string, key string, adjustment toolspec.Adjustment) {
	if adjustment.Name != "" {
		c.checkToolName(under(path, "name"), adjustment.Name)
		if !naming.ParsePattern(key).Exact() {
			c.Add(diagnostic.Invalid, under(path, "name"), "takes no pattern, since a name is for one tool")
		}
	}
	if adjustment.MediaType != "" && !isOneMediaType(adjustment.MediaType) {
		c.Add(diagnostic.Invalid, under(path, "mediaType"),
			"must be one media type, such as application/json, not %q", adjustment.MediaType)
	}
	for i, keyword := range adjustment.Keywords {
		if strings.TrimSpace(keyword) == "" {
			c.Add(diagnostic.Invalid, under(path, "keywords", strconv.Itoa(i)), "must be a word or a phrase, and is empty")
		}
	}
	c.checkHeaders(under(path, "headers"), adjustment.Headers)
	c.checkAnswerFields(path, adjustment.Fields, adjustment.Hide)
	for name, input := range adjustment.Inputs {
		c.checkInputAdjustment(under(path, "inputs", name), input)
		c.checkCorrection(under(path, "inputs", name), input)
	}
}

func isOneMediaType(text string) bool {
	name, _, err := mime.ParseMediaType(text)
	return err == nil && strings.Contains(name, "/") && !strings.Contains(name, "*") &&
		httpguts.ValidHeaderFieldValue(text)
}

const legalInputName = "must be 1 to 64 letters, digits, dots, dashes and underscores, not %q"

func (c *checker) checkInputAdjustment(path []string, input toolspec.InputAdjustment) {
	switch {
	case input.As != "" && !naming.Legal(input.As):
		c.Add(diagnostic.Invalid, under(path, "as"), legalInputName, input.As)
	case input.Secret != "" && !secretName.MatchString(input.Secret):
		c.Add(diagnostic.Invalid, under(path, "secret"), notSecretName)
	case input.Secret != "" && (input.Value != nil || input.As != ""):
		c.Add(diagnostic.Conflict, under(path, "secret"), "cannot stand beside value or as: the secret fills the input")
	case input.Value != nil && !json.Valid(input.Value):
		c.Add(diagnostic.Syntax, under(path, "value"), "must be JSON")
	case input.Value != nil && input.As != "":
		c.Add(diagnostic.Conflict, under(path, "as"),
			"cannot stand beside value: a pinned input is not shown, so it needs no name")
	}
}

func (c *checker) checkCorrection(path []string, input toolspec.InputAdjustment) {
	if input.Schema != nil {
		c.checkSchema(under(path, "schema"), input.Schema)
	}
	locations := []toolspec.Location{
		"", toolspec.InPath, toolspec.InQuery, toolspec.InHeader, toolspec.InCookie, toolspec.InBody,
		toolspec.InWholeBody, toolspec.InVariable, toolspec.InMCPArgument,
	}
	if !slices.Contains(locations, input.In) {
		c.Add(diagnostic.Invalid, under(path, "in"),
			"must be query, header, cookie, body or whole-body, or argument for MCP, not %q", input.In)
	}
}
