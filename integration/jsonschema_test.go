package integration_test

import (
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/fixtures"
	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

var update = flag.Bool("update", false, "rewrite the published JSON Schema")

const published = "../docs/definition.schema.json"

type object = map[string]any

// refinements holds what the Go types cannot say.
var refinements = map[string]object{
	"integration.Definition.Integration": {"type": "string", "pattern": "^[a-z0-9]{1,64}$"},
	"integration.Input.Type":             {"enum": []any{"string", "integer", "number", "boolean", "object", "array", nil}},
	"toolspec.Connection.Holder":         {"enum": []any{"team", "requester", nil}},
	"toolspec.OAuth2.Grant":              {"enum": []any{"authorization_code", "client_credentials", "jwt_bearer", nil}},
	"toolspec.Auth.Secrets":              {"items": object{"type": "string", "pattern": `^secret\.[A-Za-z_][A-Za-z0-9_]*$`}},
	"toolspec.Rules.SchemaBytes":         {"minimum": 1},
	"graphql.Settings.Depth":             {"minimum": 1, "maximum": 5},
	"graphql.Settings.Revision":          {"type": []string{"string", "number", "null"}},
	"openapi.Settings.Revision":          {"type": []string{"string", "number", "null"}},
}

// TestThePublishedSchemaIsCurrent makes the JSON Schema from the Go types and their comments.
func TestThePublishedSchemaIsCurrent(t *testing.T) {
	defs := object{}
	root := structSchema(reflect.TypeFor[integration.Definition](), fieldComments(t), defs)
	root["$schema"], root["title"], root["$defs"], root["type"] = "https://json-schema.org/draft/2020-12/schema", "Spotlight definition", defs, "object"
	got, err := json.MarshalIndent(root, "", "  ")
	Must(t, err)
	if *update {
		Must(t, os.WriteFile(published, append(got, '\n'), 0o644))
	}
	if want, _ := os.ReadFile(published); strings.TrimSpace(string(want)) != string(got) {
		t.Fatalf("%s is out of date; run this test with -update", published)
	}

	checker, err := toolspec.NewChecker(got)
	Must(t, err)
	names, _ := fs.Glob(fixtures.FS, "*.spotlight.yaml")
	for _, name := range names {
		text, _ := fixtures.FS.ReadFile(name)
		var value any
		Must(t, yaml.Load(text, &value))
		asJSON, err := json.Marshal(value)
		Must(t, err)
		Must(t, checker.Check(asJSON))
	}
	Says(t, checker.Check([]byte(`{"integration":"a","openapi":{"tools":{"aproval":{}}}}`)), "aproval")
}

func fieldComments(t *testing.T) map[string]string {
	comments := map[string]string{}
	files, _ := filepath.Glob("../*/*.go")
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		Must(t, err)
		owner := ""
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.TypeSpec:
				owner = file.Name.Name + "." + n.Name.Name
			case *ast.Field:
				if n.Doc != nil && len(n.Names) > 0 {
					comments[owner+"."+n.Names[0].Name] = strings.Join(strings.Fields(n.Doc.Text()), " ")
				}
			}
		}
	}
	return comments
}

func typeName(t reflect.Type) string { return path.Base(t.PkgPath()) + "." + t.Name() }

func structSchema(t reflect.Type, comments map[string]string, defs object) object {
	properties, required := object{}, []string{}
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" {
			continue
		}
		id := typeName(t) + "." + field.Name
		s := typeSchema(field.Type, comments, defs)
		if field.Tag.Get("takes") == "object" {
			s["type"] = []string{"string", "object", "null"}
		}
		for keyword, value := range refinements[id] {
			s[keyword] = value
		}
		s["description"] = key + strings.TrimPrefix(comments[id], field.Name)
		if properties[key] = s; options == "" {
			required = append(required, key)
		}
	}
	return object{"type": []string{"object", "null"}, "properties": properties, "required": required, "additionalProperties": false}
}

func typeSchema(t reflect.Type, comments map[string]string, defs object) object {
	orNull := func(names ...string) []string { return append(names, "null") }
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return object{}
	case t == reflect.TypeFor[approvaldefaults.Override]():
		because := object{"type": "string", "minLength": 1, "description": "because is the reason that the person is shown."}
		unless := object{
			"type": "object", "minProperties": 1, "additionalProperties": object{"type": "object", "minProperties": 1},
			"description": "unless gives a JSON Schema for each of some inputs. A call that gives them all, and fits, runs without asking.",
		}
		return object{
			"type": orNull("boolean", "object"), "minProperties": 1, "additionalProperties": false,
			"properties": object{"because": because, "unless": unless},
		}
	case t == reflect.TypeFor[map[string]string]():
		return object{"type": orNull("object"), "additionalProperties": object{"type": orNull("string", "number", "boolean")}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return typeSchema(t.Elem(), comments, defs)
	case reflect.Struct:
		defs[typeName(t)] = structSchema(t, comments, defs)
		return object{"$ref": "#/$defs/" + typeName(t)}
	case reflect.Map:
		return object{"type": orNull("object"), "additionalProperties": typeSchema(t.Elem(), comments, defs)}
	case reflect.Slice:
		return object{"type": orNull("array"), "items": object{"type": "string"}}
	case reflect.Bool:
		return object{"type": orNull("boolean")}
	case reflect.Int:
		return object{"type": orNull("integer")}
	default:
		return object{"type": orNull("string")}
	}
}
