//go:build interop

package interop_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
	"github.com/spotlight-tools/spotlight/toolspec/dialect"
)

var dialects = dialect.Formats()

var everyTool = flag.Bool("every-tool", false, "put every tool of the corpus into each dialect, and not a sample")

// sampleOf returns about a hundred tools from all over a description, whose neighbours tend to be alike.
// It adds each that is larger than any before it, since those meet a format's limits.
func sampleOf(tools []toolspec.Tool) (sample []toolspec.Tool) {
	largest := 0
	for i, tool := range tools {
		if i%(len(tools)/100+1) == 0 || len(tool.InputSchema) > largest {
			sample = append(sample, tool)
		}
		largest = max(largest, len(tool.InputSchema))
	}
	return sample
}

func TestDialectsOverTheCorpus(t *testing.T) {
	t.Parallel()
	dir, args, tools := t.TempDir(), []string{"dialect.mjs"}, 0
	strict := map[dialect.Format]int{}
	var calls, taken int
	for n, path := range corpus(t, "openapi", "swagger", "graphql", "mcp") {
		set := generate(t, path)
		if !*everyTool {
			set.Tools = sampleOf(set.Tools)
		}
		// The schemas for Responses are those of Chat Completions, so a sample is enough to show its shape.
		sampledFile := n%4 == 0 && !strings.HasPrefix(path, "large/")
		for _, format := range dialects {
			if !sampledFile && strings.Contains(string(format), "responses") {
				continue
			}
			list, err := dialect.New(set, format)
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			text, _ := list.MarshalJSON()
			name := filepath.Join(dir, strings.ReplaceAll(path, "/", "-")+"."+string(format)+".json")
			if err := os.WriteFile(name, text, 0o600); err != nil {
				t.Fatal(err)
			}
			args, tools = append(args, name), tools+len(set.Tools)
			for i, tool := range list.Tools {
				if tool.Strict {
					strict[format]++
				}
				// Anthropic's strict tools are few, so each one is tried.
				sampled := i%(len(list.Tools)/20+1) == 0 || format == dialect.AnthropicStrict
				if (tool.Strict || format == dialect.Gemini && tool.Schema != nil) && sampled {
					if calls++; answerAsAModel(t, list, tool) {
						taken++
					}
				}
			}
		}
	}
	out, err := node(t, args...).CombinedOutput()
	if want := fmt.Sprintf("%d tools, 0 faults\n", tools); err != nil || string(out) != want {
		t.Errorf("%v\n%s", err, out)
	}
	t.Logf("%d tools judged; strict: %v", tools, strict)
	t.Logf("%d of %d made-up calls fit their tool", taken, calls)
	if taken < calls*3/4 {
		t.Errorf("only %d of %d made-up calls fit", taken, calls)
	}
}

// unmapped matches what the tool's schema says when a key or a null was not mapped back.
var unmapped = regexp.MustCompile(`additionalProperties|but got null|but got string|set_to_null|other_properties`)

// answerAsAModel makes up arguments of the shape that a model is shown, and reports
// whether the tool takes them. It knows nothing of patterns and bounds.
func answerAsAModel(t *testing.T, list *dialect.List, tool dialect.Tool) bool {
	var root shownSchema
	if err := json.Unmarshal(tool.Schema, &root); err != nil {
		t.Fatal(err)
	}
	arguments, _ := json.Marshal(root.sample(&root, rand.New(rand.NewPCG(1, uint64(len(tool.Schema)))), 0))
	_, err := list.Read(tool.Name, arguments)
	var misfit *toolspec.InputError
	if errors.As(err, &misfit) {
		for _, problem := range misfit.Problems {
			if unmapped.MatchString(problem.String()) && !strings.Contains(problem.Message, ", or ") {
				t.Errorf("%s: %.300s gives %.300s", tool.Name, arguments, problem)
			}
		}
	} else if err != nil {
		t.Errorf("%s: %v", tool.Name, err)
	}
	return err == nil
}

type shownSchema struct {
	Ref         string                  `json:"$ref"`
	Defs        map[string]*shownSchema `json:"$defs"`
	Type        json.RawMessage
	Description string
	Enum        []json.RawMessage
	Minimum     json.RawMessage
	AnyOf       []*shownSchema
	Items       *shownSchema
	Properties  map[string]*shownSchema
	Required    []string
}

func (s *shownSchema) sample(root *shownSchema, r *rand.Rand, depth int) any {
	is := func(name string) bool { return strings.Contains(string(s.Type), name) }
	skip := r.IntN(3) == 0 || depth > 3
	switch {
	case s.Ref != "":
		return root.Defs[strings.TrimPrefix(s.Ref, "#/$defs/")].sample(root, r, depth)
	case s.AnyOf != nil && skip:
		return s.AnyOf[len(s.AnyOf)-1].sample(root, r, depth)
	case s.AnyOf != nil:
		return s.AnyOf[r.IntN(len(s.AnyOf))].sample(root, r, depth)
	case is("null") && (skip || string(s.Type) == `"null"`), strings.HasPrefix(s.Description, "The fields to set to null"):
		return nil
	case s.Enum != nil:
		return s.Enum[0]
	case is("object"):
		object := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
			if slices.Contains(s.Required, key) || depth < 3 && r.IntN(2) == 0 {
				object[key] = s.Properties[key].sample(root, r, depth+1)
			}
		}
		return object
	case is("array") && depth > 5:
		return []any{}
	case is("array"):
		return []any{s.Items.sample(root, r, depth+1)}
	case is("boolean"):
		return true
	case !is("string") && s.Minimum != nil:
		return s.Minimum
	case !is("string"):
		return 1
	case strings.Contains(s.Description, "An integer, written as text"):
		return "1"
	case strings.Contains(s.Description, "A JSON array"):
		return "[]"
	case strings.Contains(s.Description, "written as text"):
		return "{}"
	}
	return "sample"
}

func BenchmarkDialects(b *testing.B) {
	set := generate(b, "large/microsoft-graph.json.gz")
	for _, format := range dialects {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				if _, err := dialect.New(set, format); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
