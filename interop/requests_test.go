//go:build interop

package interop_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// sampler makes values from a tool's input schema alone.
type sampler struct {
	defs map[string]any
	// levels is how many levels of objects get their optional properties too.
	levels int
}

func (m sampler) value(schema any, depth int) any {
	s, _ := schema.(map[string]any)
	if ref, ok := s["$ref"].(string); ok {
		return m.value(m.defs[strings.TrimPrefix(ref, "#/$defs/")], depth)
	}
	if branches, ok := s["anyOf"].([]any); ok {
		merged := maps.Clone(s)
		delete(merged, "anyOf")
		first, _ := branches[0].(map[string]any)
		for keyword, value := range first {
			own, isList := merged[keyword].([]any)
			if keyword == "required" && isList {
				value = slices.Concat(own, value.([]any))
			}
			if _, has := merged[keyword]; !has || keyword != "properties" {
				merged[keyword] = value
			}
		}
		return m.value(merged, depth)
	}
	if values, ok := s["enum"].([]any); ok {
		return values[0]
	}
	kind, _ := s["type"].(string)
	if kinds, ok := s["type"].([]any); ok {
		kind = kinds[0].(string)
	}
	bound := func(keyword string, otherwise float64) float64 {
		if n, ok := s[keyword].(float64); ok {
			return n
		}
		return otherwise
	}
	switch {
	case kind == "object" || s["properties"] != nil:
		return m.object(s, depth)
	case kind == "array":
		return slices.Repeat([]any{m.value(s["items"], depth)}, max(1, int(bound("minItems", 1))))
	case kind == "integer" || kind == "number":
		return min(max(bound("minimum", 1), 1), bound("maximum", 1e9))
	case kind == "boolean":
		return false
	}
	return sampleText(s, int(bound("minLength", 0)), int(bound("maxLength", 99)))
}

func (m sampler) object(s map[string]any, depth int) any {
	object := map[string]any{}
	properties, _ := s["properties"].(map[string]any)
	required, _ := s["required"].([]any)
	for _, name := range required {
		object[name.(string)] = m.value(properties[name.(string)], depth+1)
	}
	for name, property := range properties {
		if depth < m.levels {
			object[name] = m.value(property, depth+1)
		}
	}
	if rest, ok := s["additionalProperties"].(map[string]any); ok && len(object) == 0 {
		object["key"] = m.value(rest, depth+1)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) { // a form cannot tell an empty object from empty text
		if len(object) == 0 && depth > 0 && depth < 12 {
			object[name] = m.value(properties[name], depth+1)
		}
	}
	return object
}

func sampleText(s map[string]any, shortest, longest int) string {
	format, _ := s["format"].(string)
	if text, ok := map[string]string{"date": "2027-01-02", "date-time": "2027-01-02T03:04:05Z", "byte": "aGk="}[format]; ok {
		return text
	}
	if s["contentEncoding"] == "base64" {
		return "aGk="
	}
	if pattern, ok := s["pattern"].(string); ok {
		re, _ := syntax.Parse(pattern, syntax.Perl)
		text := matching(re.Simplify())
		return text + strings.Repeat(text[max(0, len(text)-1):], max(0, shortest-len(text)))
	}
	text := "a b&c" + strings.Repeat("x", shortest)
	return text[:min(len(text), longest)]
}

func matching(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		return string(min(re.Rune[len(re.Rune)-1], 'z'))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpAlternate:
		return matching(re.Sub[0])
	default:
		text := ""
		for _, sub := range re.Sub {
			text += matching(sub)
		}
		return text
	}
}

type judge func(*http.Request) error

func (j judge) RoundTrip(req *http.Request) (*http.Response, error) {
	status, body := http.StatusOK, ""
	if err := j(req); err != nil {
		status, body = http.StatusUnprocessableEntity, err.Error()
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// kinJudge checks the request for a tool against the original description. No request leaves the process.
func kinJudge(doc *openapi3.T, tool *toolspec.Tool) judge {
	variable := regexp.MustCompile(`\\\{([^}]+)\\\}`)
	template := regexp.QuoteMeta(tool.HTTP.Path)
	route := regexp.MustCompile("^/base" + variable.ReplaceAllString(template, "([^/]+)") + "$")
	item := doc.Paths.Value(tool.HTTP.Path)
	return func(req *http.Request) error {
		found := route.FindStringSubmatch(req.URL.Path)
		if found == nil || item.GetOperation(req.Method) == nil {
			return fmt.Errorf("no route for %s %s", req.Method, req.URL.Path)
		}
		values := map[string]string{}
		for i, name := range variable.FindAllStringSubmatch(template, -1) {
			values[name[1]] = found[i+1]
		}
		if req.Body == nil {
			req.Body = http.NoBody
		}
		return openapi3filter.ValidateRequest(req.Context(), &openapi3filter.RequestValidationInput{
			Request: req, PathParams: values,
			Route:   &routers.Route{Spec: doc, Path: tool.HTTP.Path, PathItem: item, Method: req.Method, Operation: item.GetOperation(req.Method)},
			Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
		})
	}
}

// TestRequestsFitTheirDescription sends each tool inputs made from its schema,
// and has openapi3filter judge what goes out.
func TestRequestsFitTheirDescription(t *testing.T) {
	for _, path := range []string{"standard/petstore3.yaml", "large/github.json.gz", "large/stripe.json.gz"} {
		doc, err := openapi3.NewLoader().LoadFromData(read(t, path))
		testkit.Must(t, err)
		set := generate(t, path, func(d *integration.Definition) {
			d.OpenAPI.BaseURL = "https://acme.example/base"
			if strings.Contains(path, "stripe") {
				d.OpenAPI.Tools.Adjust = map[string]toolspec.Adjustment{"*": {Inputs: map[string]toolspec.InputAdjustment{"intent": {As: "intent_id"}}}}
			}
		})
		for levels, name := range []string{"the required inputs", "every input"} {
			accepted := 0
			for i := range set.Tools {
				if err := trySample(t, set, &set.Tools[i], levels, kinJudge(doc, &set.Tools[i])); err == nil {
					accepted++
				} else {
					t.Logf("%s: %.260s", set.Tools[i].Name, strings.Join(strings.Fields(err.Error()), " "))
				}
			}
			if t.Logf("%s, with %s: %d of %d accepted", path, name, accepted, len(set.Tools)); accepted*100 < len(set.Tools)*99 {
				t.Fail()
			}
		}
	}
}

func trySample(t *testing.T, set *toolspec.Set, tool *toolspec.Tool, levels int, j judge) error {
	var schema map[string]any
	testkit.Must(t, json.Unmarshal(tool.InputSchema, &schema))
	defs, _ := schema["$defs"].(map[string]any)
	inputs, err := json.Marshal(sampler{defs, levels}.value(schema, 0))
	testkit.Must(t, err)
	call, err := integration.Prepare(set, tool.Name, inputs)
	if err != nil {
		return fmt.Errorf("the sample: %w", err)
	}
	_, err = integration.Send(t.Context(), set, call, integration.Options{Transport: j, Approved: call.Digest})
	return err
}
