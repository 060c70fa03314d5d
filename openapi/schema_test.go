package openapi_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// withSchema describes one operation, "find", whose input q has this schema.
func withSchema(version, schema, components string) string {
	return "openapi: " + cmp.Or(version, "3.0.3") + "\npaths: {/a: {get: {operationId: find, parameters: [{name: q, in: query, schema: " + schema + "}]}}}\n" +
		"components: {schemas: {" + strings.ReplaceAll(components, "\n", " ") + "}}"
}

func ref(name string) string { return `{$ref: "#/components/schemas/` + name + `"}` }

func TestSchemas(t *testing.T) {
	for _, c := range []struct{ name, version, schema, components, want, defs string }{
		{name: "nullable joins the type", schema: `{type: string, nullable: true}`, want: `{"type":["string","null"]}`},
		{name: "nullable joins the enum", schema: `{type: string, enum: [a], nullable: true}`, want: `{"type":["string","null"],"enum":["a",null]}`},
		{name: "nullable false changes nothing", schema: `{type: string, nullable: false}`, want: `{"type":"string"}`},
		{name: "nullable joins alternatives", schema: `{nullable: true, oneOf: [{type: string}, {type: integer}]}`, want: `{"anyOf":[{"type":"string"},{"type":"integer"},{"type":"null"}]}`},
		{name: "exclusive as a flag", schema: `{minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false}`, want: `{"exclusiveMinimum":0,"maximum":5}`},
		{name: "exclusive as a number", version: "3.1.0", schema: `{exclusiveMinimum: 0.10}`, want: `{"exclusiveMinimum":0.10}`},
		{name: "numbers stay as written", schema: `{maximum: 9007199254740993, minimum: -1E+3, multipleOf: .5}`, want: `{"maximum":9007199254740993,"minimum":-1E+3,"multipleOf":0.5}`},
		{name: "numbers that validators cannot take go", schema: `{maximum: 1e9999999, maxLength: 99999999999999999999, minLength: -1, multipleOf: 0}`, want: `{}`},
		{name: "keywords of the wrong type go", schema: `{type: string, required: true, maxLength: "3", enum: a, properties: 1}`, want: `{"type":"string"}`},
		{name: "OpenAPI's keywords go", schema: `{type: object, xml: {name: a}, externalDocs: {url: x}, discriminator: {propertyName: a}, x-a: 1}`, want: `{"type":"object"}`},
		{name: "an array has items", schema: `{type: array}`, want: `{"type":"array","items":{}}`},
		{name: "text as typed", schema: `{type: string, enum: [1.10, 007, NO, true, 2024-01-01], default: 1.10}`, want: `{"type":"string","enum":["1.10","007","NO","true","2024-01-01"],"default":"1.10"}`},
		{name: "numbers in quotes", schema: `{type: integer, enum: ["1", 0x10], default: none}`, want: `{"type":"integer","enum":[1,16]}`},
		{name: "an enum that no value fits goes", schema: `{type: array, enum: [a]}`, want: `{"type":"array","description":"Items are among [\"a\"].","items":{}}`},
		{name: "const null", version: "3.1.0", schema: `{const: null}`, want: `{"const":null}`},
		{name: "an example", schema: `{type: string, example: Rex}`, want: `{"type":"string","examples":["Rex"]}`},
		{name: "names and data are not keywords",
			schema: `{properties: {nullable: {type: boolean}, properties: {default: {nullable: true, $ref: x}}, example: {enum: [{readOnly: true}]}}}`,
			want:   `{"properties":{"nullable":{"type":"boolean"},"properties":{"default":{"nullable":true,"$ref":"x"}},"example":{"enum":[{"readOnly":true}]}}}`},
		{name: "readOnly goes at every depth and writeOnly stays",
			schema:     `{required: [id, key], properties: {id: ` + ref("Id") + `, key: {writeOnly: true}, inner: {required: [at], properties: {at: {readOnly: true}}}}}`,
			components: `Id: {allOf: [{readOnly: true}]}`, want: `{"properties":{"key":{},"inner":{}},"required":["key"]}`},
		{name: "an alternative does not require what is readOnly",
			schema: `{properties: {id: {readOnly: true}}, oneOf: [{required: [id, a]}, {required: [b]}]}`, want: `{"anyOf":[{"required":["a"]},{"required":["b"]}]}`},
		{name: "nor does a shared alternative",
			schema:     `{properties: {id: {readOnly: true}}, oneOf: [` + ref("A") + `, {required: [b]}]}`,
			components: `A: {required: [id, a]}`, want: `{"anyOf":[{"required":["a"]},{"required":["b"]}]}`},
		{name: "an object does not require what its alternatives make readOnly",
			schema:     `{required: [id, a], oneOf: [` + ref("A") + `, {required: [b]}]}`,
			components: `A: {additionalProperties: false, properties: {id: {readOnly: true}, a: {}}}`,
			want:       `{"required":["a"],"anyOf":[{"properties":{"a":{}},"additionalProperties":false},{"required":["b"]}]}`},
		{name: "an object is not closed to its alternatives' properties",
			schema: `{additionalProperties: false, oneOf: [{properties: {a: {}}}, {required: [b]}]}`, want: `{"anyOf":[{"properties":{"a":{}}},{"required":["b"]}]}`},
		{name: "it stays closed when they add none",
			schema: `{additionalProperties: false, properties: {a: {}}, oneOf: [{properties: {a: {type: string}}}, {required: [a]}]}`,
			want:   `{"properties":{"a":{}},"additionalProperties":false,"anyOf":[{"properties":{"a":{"type":"string"}}},{"required":["a"]}]}`},
		{name: "a test for a format goes, since formats are not checked", schema: `{type: string, not: {format: email}}`, want: `{"type":"string"}`},
		{name: "allOf merges, with the tighter bound",
			schema:     `{allOf: [` + ref("A") + `, {required: [b], properties: {a: {maxLength: 9}, b: {}}}]}`,
			components: `A: {type: object, additionalProperties: false, properties: {a: {type: string, maxLength: 3}}}`,
			want:       `{"type":"object","properties":{"a":{"type":"string","maxLength":3},"b":{}},"required":["b"],"additionalProperties":false}`},
		{name: "two patterns both hold", schema: `{allOf: [{pattern: a}, {pattern: b}]}`, want: `{"pattern":"b","allOf":[{"pattern":"a"}]}`},
		{name: "3.0 ignores keywords beside a reference", schema: `{$ref: "#/components/schemas/A", maxLength: 3, description: Mine., nullable: true}`,
			components: `A: {type: string, description: Theirs.}`, want: `{"type":["string","null"],"description":"Mine."}`},
		{name: "3.1 keeps them", version: "3.1.0", schema: `{$ref: "#/components/schemas/A", maxLength: 3}`, components: `A: {type: string}`, want: `{"type":"string","maxLength":3}`},
		{name: "$anchor", version: "3.1.0", schema: `{$ref: "#name"}`, components: `A: {$anchor: name, type: string}`, want: `{"type":"string"}`},
		{name: "$id moves the base", version: "3.1.0", schema: `{$ref: "https://acme.example/a"}`,
			components: `A: {$id: "https://acme.example/a", items: {$ref: "#/$defs/B"}, $defs: {B: {type: integer}}}`, want: `{"items":{"type":"integer"}}`},
		{name: "what is used once is inlined, through any depth", schema: ref("A"),
			components: `A: {properties: {b: {type: array, items: ` + ref("B") + `}}}, B: {enum: [x]}`, want: `{"properties":{"b":{"type":"array","items":{"enum":["x"]}}}}`},
		{name: "what is repeated is defined once", schema: `{properties: {a: ` + ref("A") + `, b: ` + ref("A") + `}}`, components: `A: {required: [x]}`,
			want: `{"properties":{"a":{"$ref":"#/$defs/A"},"b":{"$ref":"#/$defs/A"}}}`, defs: `{"A":{"required":["x"]}}`},
		{name: "A holds B holds A", schema: ref("A"), components: `A: {properties: {b: ` + ref("B") + `}}, B: {properties: {a: ` + ref("A") + `}}`,
			want: `{"$ref":"#/$defs/A"}`, defs: `{"A":{"properties":{"b":{"properties":{"a":{"$ref":"#/$defs/A"}}}}}}`},
		{name: "a merge that holds itself", schema: ref("A"), components: `A: {properties: {next: {allOf: [` + ref("A") + `, {required: [x]}]}}}`,
			want: `{"properties":{"next":{"$ref":"#/$defs/next"}}}`, defs: `{"next":{"properties":{"next":{"$ref":"#/$defs/next"}},"required":["x"]}}`},
		{name: "a loop that consumes nothing is cut", schema: ref("A"),
			components: `A: {anyOf: [` + ref("B") + `, {type: string}]}, B: {anyOf: [` + ref("A") + `, {type: integer}]}`, want: `{}`},
		{name: "alternatives that inherit from their list", schema: ref("Pet"),
			components: `Pet: {required: [kind], oneOf: [` + ref("Cat") + `, {required: [bark]}]}, Cat: {allOf: [` + ref("Pet") + `, {required: [purr]}]}`,
			want:       `{"required":["kind"],"anyOf":[{"required":["kind","purr"]},{"required":["bark"]}]}`},
		{name: "not is kept when it is exact", schema: `{not: ` + ref("A") + `}`, components: `A: {enum: [x]}`, want: `{"not":{"enum":["x"]}}`},
		{name: "not goes when it would tighten", schema: `{type: string, not: {pattern: "^(?!a)"}}`, want: `{"type":"string"}`},
		{name: "a pattern for keys that cannot be kept opens the object", version: "3.1.0",
			schema: `{additionalProperties: false, patternProperties: {"^(?!a)": {}}}`, want: `{}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			set := Generate(t, withSchema(c.version, c.schema, c.components))
			var got struct {
				Properties struct{ Q json.RawMessage }
				Defs       json.RawMessage `json:"$defs"`
			}
			Must(t, json.Unmarshal(Tool(t, set, "find").InputSchema, &got))
			Equal(t, string(got.Properties.Q), c.want)
			Equal(t, string(got.Defs), c.defs)
			Equal(t, Codes(set), "")
		})
	}
}

func TestPatternsThatEnginesReadDifferentlyMoveIntoTheDescription(t *testing.T) {
	for pattern, kept := range map[string]bool{
		`^[a-z0-9_-]+$`: true, `^\d{4}(?:-\d\d)?$`: true, `[\w.]+\\p`: true, `[(?i)]`: true, `(?<year>\d+)`: true,
		`^(?!admin)`: false, `(?i)^x$`: false, `\Aa\z`: false, `^\p{L}+$`: false, `[[:alpha:]]`: false, `(a)\1`: false,
		`(?P<a>x)`: false, `/^a$/`: false, `^*`: false, `[]a]`: false, `a{2000}`: false, `[😀-😎]`: false, `(`: false,
	} {
		schema := string(Tool(t, Generate(t, withSchema("", "{pattern: '"+pattern+"'}", "")), "find").InputSchema)
		if strings.Contains(schema, `"pattern"`) != kept || strings.Contains(schema, "Must match") == kept {
			t.Errorf("%s: kept should be %v in %s", pattern, kept, schema)
		}
	}
}

func TestPatternsAreSpelledForUnicodeMode(t *testing.T) {
	for pattern, want := range map[string]string{
		`^[\w-.]+\@a\_\-\ $`: `^[\w\-.]+@a_- $`, `[a\-z\:\w-]\.\/\d`: `[a\-z:\w-]\.\/\d`, `{id}]`: `\{id\}\]`,
		`a{2}b{1,}c{1,3}d{,3}`: `a{2}b{1,}c{1,3}d\{,3\}`, `a{1\,2}`: `a\{1,2\}`, `[[\:a\:]`: `[[\x3aa:]`, `\\_[{}]é`: `\\_[{}]é`,
	} {
		var got struct {
			Properties struct{ Q struct{ Pattern string } }
		}
		Must(t, json.Unmarshal(Tool(t, Generate(t, withSchema("", "{pattern: '"+pattern+"'}", "")), "find").InputSchema, &got))
		Equal(t, got.Properties.Q.Pattern, want)
	}
}

func TestSharedSchemasDoNotExplode(t *testing.T) {
	var components strings.Builder
	for i := range 60 {
		next := ref(fmt.Sprint("S", i+1))
		fmt.Fprintf(&components, "S%d: {properties: {a: %s, b: %s}}, ", i, next, next)
	}
	tool := Tool(t, Generate(t, withSchema("", ref("S0"), components.String()+"S60: {type: string}, Unused: {description: unused}")), "find")
	if len(tool.InputSchema) > 6000 || tool.Cut || strings.Contains(string(tool.InputSchema), "unused") {
		t.Errorf("cut %v, %d bytes", tool.Cut, len(tool.InputSchema))
	}
}

func TestCutShedsInOrder(t *testing.T) {
	prose := strings.Repeat("Words. ", 30)
	description := withSchema("", `{type: object, description: Top., properties: {a: {description: `+prose+`, type: object, properties: {b: {type: string, description: `+prose+`}}}}}`, "")
	whole := Tool(t, Generate(t, description), "find").InputSchema
	for _, c := range []struct {
		budget, prose int
		has, lacks    string
	}{
		{len(whole), 2, `"b"`, "?"}, {len(whole) - 1, 1, `"b"`, "?"}, {300, 0, `"b"`, "?"}, {170, 0, `"a"`, `"b"`}, {130, 0, "Top.", `"a"`}, {1, 0, `"q":{"type":"object"}`, "Top."},
	} {
		tool := Tool(t, Generate(t, description, fmt.Sprintf("tools: {schemaBytes: %d}", c.budget)), "find")
		got := string(tool.InputSchema)
		if tool.Cut != (c.budget < len(whole)) || c.budget > 1 && len(got) > c.budget ||
			strings.Count(got, strings.TrimSpace(prose)) != c.prose || !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("budget %d: cut %v: %s", c.budget, tool.Cut, got)
		}
	}
}

func TestFormatsAreNotAsserted(t *testing.T) {
	set := Generate(t, withSchema("", `{type: string, format: uuid}`, ""))
	Must(t, set.Check(set.Tools[0].InputSchema, []byte(`{"q":"me"}`)))
}

func TestAnswersAreSketched(t *testing.T) {
	set := Generate(t, `
paths: {/a: {get: {operationId: find, responses: {"404": {}, "200": {content: {application/json: {schema: {properties: {data: {type: array, items: `+ref("A")+`}, more: {type: boolean}}}}}}}}}}
components: {schemas: {A: {properties: {id: {type: integer, readOnly: true}, key: {writeOnly: true}, next: `+ref("A")+`}}}}`)
	Equal(t, Tool(t, set, "find").Answer, "{data: [{id: integer, next: object}], more: boolean}")
}

func TestADiscriminatorsValuesAreTold(t *testing.T) {
	const pets = `Cat: {description: Purrs., properties: {kind: {type: string}}}, Dog: {}, Eel: {}, Fox: {properties: {kind: {enum: [fox]}}}`
	for body, want := range map[string]string{
		`{oneOf: [` + ref("Cat") + `, ` + ref("Dog") + `, ` + ref("Eel") + `, ` + ref("Fox") + `],
		  discriminator: {propertyName: kind, mapping: {cat: "#/components/schemas/Cat", dog: Dog, pup: Dog}}}`: `Set kind to 'cat'. Purrs.|Set kind to 'dog' or 'pup'.|Set kind to 'Eel'.`,
		`{discriminator: {propertyName: kind, mapping: {cat: Cat, dog: Dog}}}`:                          `Set kind to 'cat' or 'dog'.`,
		`{properties: {kind: {enum: [cat]}}, discriminator: {propertyName: kind, mapping: {cat: Cat}}}`: ``,
	} {
		written := string(Generate(t, withSchema("3.0.3", strings.ReplaceAll(body, "\n\t\t", ""), pets)).Tools[0].InputSchema)
		told := regexp.MustCompile(`Set kind[^"]*`).FindAllString(strings.ReplaceAll(written, `\"`, "'"), -1)
		Equal(t, strings.Join(told, "|"), want)
	}
}

func TestIntOrStringTakesBoth(t *testing.T) {
	for _, port := range []string{`80`, `"http"`} {
		req, err := prepare(t, `paths: {/a: {put: {requestBody: {content: {application/json: {schema: {type: string, format: int-or-string}}}}}}}`, `{"body":`+port+`}`)
		Must(t, err)
		Equal(t, req.Body, port)
	}
}

func TestAStraySpaceInAPatternRefusesNothing(t *testing.T) {
	for _, pattern := range []string{`" ^a+$"`, `"^a+$\n"`} {
		_, err := prepare(t, `paths: {/a: {get: {parameters: [{name: q, in: query, schema: {pattern: `+pattern+`}}]}}}`, `{"q":"aa"}`)
		Must(t, err)
	}
}
