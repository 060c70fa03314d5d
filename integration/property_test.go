package integration_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/fixtures"
	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// routes describes a POST for each path and operationId, and returns the tools by path.
func routes(t *testing.T, operations [][2]string, settings ...string) map[string]toolspec.Tool {
	description := "paths:\n"
	for _, op := range operations {
		description += fmt.Sprintf("  %q: {post: {operationId: %q}}\n", op[0], op[1])
	}
	set, err := Try(t, description, settings...)
	Must(t, err)
	tools, names := map[string]toolspec.Tool{}, map[string]bool{}
	for _, tool := range set.Tools {
		tools[tool.HTTP.Path], names[tool.Name] = tool, true
	}
	Equal(t, len(names), len(operations))
	return tools
}

func TestNamesAreStable(t *testing.T) {
	t.Parallel()
	paths := []string{"/a", "/b", "/_a", "/a/", "/A", "/a/{b}", "/a/by/b", "/post/a", "/" + strings.Repeat("long/", 15), "/" + strings.Repeat("long/", 16)}
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		ids := []string{"", "save", "Save", "save-post-a", "save-post-b", "postA", "1", strings.Repeat("veryLong", 9)}
		var operations [][2]string
		var before map[string]toolspec.Tool
		for _, i := range r.Perm(len(paths))[:6] {
			operations = append(operations, [2]string{paths[i], pick(r, ids...)})
			after := routes(t, operations)

			shuffled := slices.Clone(operations)
			r.Shuffle(len(shuffled), func(a, b int) { shuffled[a], shuffled[b] = shuffled[b], shuffled[a] })
			for path, tool := range routes(t, shuffled) {
				if tool.Name != after[path].Name {
					t.Fatalf("order renames %s: %v", path, operations)
				}
			}
			for path, old := range before {
				freed := routes(t, operations, "tools: {approval: {"+old.Name+": false}}")
				for other, tool := range freed {
					if other != path && (tool.Name == old.Name || tool.Approval == nil) {
						t.Fatalf("%s took the name or the override %s from %s: %v", other, old.Name, path, operations)
					}
				}
			}
			// A later operation may ask for any name that is in use.
			for _, op := range operations {
				ids = append(ids, after[op[0]].Name)
			}
			before = after
		}
	}
}

func randomSchema(r *rand.Rand, depth int) object {
	if depth == 0 {
		return pick(r, object{"type": "string", "description": strings.Repeat("Prose. ", 9)}, object{"type": "integer", "minimum": 1},
			object{"enum": []any{"a", 1}}, object{}, object{"$ref": "#/components/schemas/A"}, object{"$ref": "#/components/schemas/B", "nullable": true})
	}
	inner := func() object { return randomSchema(r, r.IntN(depth)) }
	s := object{"nullable": r.IntN(4) == 0}
	for range 1 + r.IntN(3) {
		switch keyword := pick(r, "properties", "properties", "properties", "items", "oneOf", "allOf", "not", "if", "required", "additionalProperties", "patternProperties", "prefixItems"); keyword {
		case "properties":
			s[keyword] = object{"a": inner(), pick(r, "b", "c"): inner()}
		case "patternProperties":
			s[keyword] = object{"^c": inner()}
		case "oneOf", "allOf", "prefixItems":
			s[keyword] = []object{inner(), inner()}
		case "if":
			s["if"], s["then"], s["else"] = inner(), inner(), inner()
		case "required":
			s[keyword] = []string{pick(r, "a", "b")}
		case "additionalProperties":
			s[keyword] = pick[any](r, false, inner())
		default:
			s[keyword] = inner()
		}
	}
	return s
}

func randomValue(r *rand.Rand, depth int) any {
	if depth == 0 || r.IntN(4) == 0 {
		return pick[any](r, "a", "z", 0, 1, nil)
	}
	if r.IntN(4) == 0 {
		return []any{randomValue(r, depth-1), randomValue(r, depth-1)}
	}
	return object{"a": randomValue(r, depth-1), pick(r, "a", "b", "c"): randomValue(r, depth-1)}
}

func TestACutOnlyLoosens(t *testing.T) {
	t.Parallel()
	compared := 0
	for seed := range uint64(250) {
		r := rand.New(rand.NewPCG(seed, 2))
		description, _ := json.Marshal(object{
			"openapi":    "3.1.0",
			"components": object{"schemas": object{"A": randomSchema(r, 3), "B": randomSchema(r, 3)}},
			"paths":      object{"/a": object{"get": object{"parameters": []object{{"name": "q", "in": "query", "schema": randomSchema(r, 4)}}}}},
		})
		full := Generate(t, string(description))
		whole := full.Tools[0].InputSchema
		budget := 1 + r.IntN(len(whole)-1)
		small := Generate(t, string(description), fmt.Sprintf("tools: {schemaBytes: %d}", budget))
		cut := small.Tools[0].InputSchema
		if budget > 120 && (len(cut) > budget || !small.Tools[0].Cut) {
			t.Fatalf("seed %d: %d bytes for a budget of %d, cut %v", seed, len(cut), budget, small.Tools[0].Cut)
		}
		for range 30 {
			value, _ := json.Marshal(object{"q": randomValue(r, 4)})
			if full.Check(whole, value) != nil {
				continue
			}
			compared++
			if err := small.Check(cut, value); err != nil {
				t.Fatalf("seed %d: %s fits\n%s\nand not\n%s\n%v", seed, value, whole, cut, err)
			}
		}
	}
	if compared < 2000 {
		t.Errorf("only %d values fitted", compared)
	}
}

// FuzzGenerate holds that any bytes give an error or a sound set.
func FuzzGenerate(f *testing.F) {
	names, _ := fs.Glob(fixtures.FS, "*.*")
	for _, name := range names {
		data, _ := fixtures.FS.ReadFile(name)
		f.Add(data)
	}
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 3))
		data, _ := json.Marshal(object{"openapi": "3.1.0", "components": object{"schemas": object{"A": randomSchema(r, 2), "B": randomSchema(r, 2)}},
			"paths": object{"/a/{b}?c": object{"post": object{"requestBody": object{"content": object{"multipart/form-data": object{"schema": randomSchema(r, 2)}}}}}}})
		f.Add(data)
	}
	f.Add([]byte(shop + "\nopenapi: 3.2\nx: &x {a: 1}\ny: {<<: [*x], b: \"\\ud83d\\ude00\"}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		// The transport answers nothing, so no input can cause a request.
		opts := integration.Options{Answers: true, Limits: integration.Limits{Bytes: 1 << 20}, AllowHosts: []string{"none.invalid"},
			Transport: transport(func(*http.Request) (*http.Response, error) { return nil, fs.ErrPermission })}
		src, err := integration.Read(t.Context(), "fuzz", bytes.NewReader(data), "", opts)
		if err != nil || src.Definition == nil {
			return
		}
		set, err := integration.Generate(t.Context(), src.Definition, opts)
		if err != nil {
			return
		}
		var out bytes.Buffer
		Must(t, set.WriteJSON(&out))
		if _, err := toolspec.ParseSet(out.Bytes()); err != nil || strings.Contains(out.String(), "a fault in Spotlight") {
			t.Fatal(err, out.String())
		}
		for _, tool := range set.Tools {
			if _, err := toolspec.NewChecker(tool.InputSchema); err != nil {
				t.Fatal(err, string(tool.InputSchema))
			}
			_, _ = integration.Prepare(set, tool.Name, nil) // it may refuse, but not panic
		}
	})
}
