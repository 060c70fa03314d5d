//go:build interop

package interop_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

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

// prismJudge starts Prism on loopback. The description loses its responses,
// which Prism is slow to invent and which say nothing of a request.
func prismJudge(t *testing.T, description []byte) judge {
	var doc map[string]any
	testkit.Must(t, json.Unmarshal(description, &doc))
	for _, item := range doc["paths"].(map[string]any) {
		for _, op := range item.(map[string]any) {
			op.(map[string]any)["responses"] = map[string]any{"204": map[string]any{"description": "Accepted."}}
		}
	}
	delete(doc["components"].(map[string]any), "schemas") // only responses refer to them
	text, _ := json.Marshal(doc)
	file := filepath.Join(t.TempDir(), "api.json")
	testkit.Must(t, os.WriteFile(file, text, 0o600))

	cmd := node(t, "node_modules/@stoplight/prism-cli/dist/index.js", "mock", "-h", "127.0.0.1", "-p", "0", "--errors", file)
	out, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	host := ""
	for lines := bufio.NewScanner(out); host == ""; {
		if !lines.Scan() {
			t.Fatal("Prism did not start")
		}
		_, host, _ = strings.Cut(lines.Text(), "Prism is listening on http://")
	}
	go func() { _, _ = io.Copy(io.Discard, out) }()
	return func(req *http.Request) error {
		req = req.Clone(req.Context())
		req.URL.Scheme, req.URL.Host, req.URL.Path, req.URL.RawPath = "http", host, strings.TrimPrefix(req.URL.Path, "/base"), ""
		req.Header.Set("Authorization", "Bearer sample")
		resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
		if err != nil {
			return err
		}
		defer func() { _ = resp.Body.Close() }()
		if body, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusNoContent {
			return fmt.Errorf("%s %s", resp.Header.Get("Sl-Violations"), body)
		}
		return nil
	}
}

const stripe = "large/stripe.json.gz"

func callable(t *testing.T, path string) *toolspec.Set {
	return generate(t, path, func(d *integration.Definition) {
		if d.OpenAPI.BaseURL = "https://acme.example/base"; path == stripe {
			d.OpenAPI.Tools.Adjust = map[string]toolspec.Adjustment{"*": {Inputs: map[string]toolspec.InputAdjustment{"intent": {As: "intent_id"}}}}
		}
	})
}

// TestRequestsFitTheirDescription sends each tool inputs made from its schema, and
// has openapi3filter judge what goes out, with Prism as a second judge for Stripe.
//
// Each refusal must have one of four causes. Neither judge can decode all of
// Stripe's brackets, and Prism takes a deepObject that was left out for an empty
// one; TestStripesFormsDecode covers both. And openapi3filter reads a value as a
// list when a parameter may be either text or a list. Last, a required property
// that has a default is left to the server.
func TestRequestsFitTheirDescription(t *testing.T) {
	t.Parallel()
	var accepted [2]int
	total := 0
	for _, path := range []string{"standard/petstore3.yaml", "large/github.json.gz", stripe} {
		doc, err := openapi3.NewLoader().LoadFromData(read(t, path))
		testkit.Must(t, err)
		set := callable(t, path)
		total += len(set.Tools)
		var prism judge
		if path == stripe {
			prism = prismJudge(t, read(t, path))
		}
		for levels := range accepted {
			before := accepted[levels]
			for i := range set.Tools {
				tool := &set.Tools[i]
				call, err := integration.Prepare(set, tool.Name, sampleInputs(tool, levels))
				testkit.Must(t, err)
				_, err = integration.Send(t.Context(), set, call, integration.Options{Transport: kinJudge(doc, tool), Approved: call.Digest})
				if err != nil && prism != nil {
					_, err = integration.Send(t.Context(), set, call, integration.Options{Transport: prism, Approved: call.Digest})
				}
				switch brackets := strings.Contains(call.Request.URL, "%5B") || strings.Contains(call.Request.Body, "["); {
				case err == nil:
					accepted[levels]++
				case path == stripe && (brackets || strings.Contains(err.Error(), `"code":"required"`)):
				case strings.Contains(err.Error(), "in query has an error: doesn't match schema due to: value must be a string"):
				case lacksOnlyADefault(err.Error()):
				default:
					t.Errorf("%s: %v", tool.Name, err)
				}
			}
			t.Logf("%s, optional inputs %v: %d of %d accepted", path, levels > 0, accepted[levels]-before, len(set.Tools))
		}
	}
	if accepted[0]*100 < total*99 || accepted[1]*100 < total*98 {
		t.Errorf("of %d, %d are accepted with their required inputs and %d with all", total, accepted[0], accepted[1])
	}
}

// lacksOnlyADefault reports whether openapi3filter missed a property whose schema, as it prints it, has a default.
func lacksOnlyADefault(refusal string) bool {
	missing := regexp.MustCompile(`property "(\w+)" is missing`).FindStringSubmatch(refusal)
	return missing != nil && regexp.MustCompile(`"`+missing[1]+`": \{\s*"default":`).MatchString(refusal)
}

// TestStripesFormsDecode has qs, on which Stripe's own Node library builds its
// requests, read each query and form back into the inputs that were given.
func TestStripesFormsDecode(t *testing.T) {
	set := callable(t, stripe)
	var forms []string
	var want []any
	for i := range set.Tools {
		tool := &set.Tools[i]
		call, err := integration.Prepare(set, tool.Name, sampleInputs(tool, 4))
		testkit.Must(t, err)
		if tool.HTTP.Body != nil && tool.HTTP.Body.Kind != toolspec.FormBody {
			continue
		}
		var inputs map[string]any
		testkit.Must(t, json.Unmarshal(call.Inputs, &inputs))
		fields := map[string]any{}
		for name, value := range inputs {
			switch place := tool.HTTP.Inputs[name]; place.In {
			case toolspec.InWholeBody:
				maps.Copy(fields, value.(map[string]any))
			case toolspec.InBody, toolspec.InQuery:
				fields[place.Name] = value
			default:
			}
		}
		asText(fields)
		_, query, _ := strings.Cut(call.Request.URL, "?")
		forms, want = append(forms, query+"&"+call.Request.Body), append(want, fields)
	}
	cmd := node(t, "decode-forms.mjs")
	in, _ := json.Marshal(forms)
	cmd.Stdin = bytes.NewReader(in)
	out, err := cmd.Output()
	testkit.Must(t, err)
	var got []any
	testkit.Must(t, json.Unmarshal(out, &got))
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Errorf("%s\n got %v\nwant %v", forms[i], got[i], want[i])
		}
	}
	t.Logf("%d forms", len(want))
}

// asText turns each scalar into text, which is all that a form carries. Like qs, it
// leaves out an object that holds none, and returns nil for it.
func asText(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			if v[key] = asText(v[key]); v[key] == nil {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
		return v
	case []any:
		var items []any
		for _, item := range v {
			if text := asText(item); text != nil {
				items = append(items, text)
			}
		}
		if items == nil {
			return nil
		}
		return items
	}
	return fmt.Sprint(value)
}
