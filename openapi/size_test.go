package openapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// many writes n entries, with # standing for each one's number and ^ for the next's.
func many(n int, entry string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = strings.NewReplacer("#/", "#/", "#", fmt.Sprint(i), "^", fmt.Sprint(i+1)).Replace(entry)
	}
	return strings.Join(all, ", ")
}

// A wideCase is a description whose lists are all n long, and what its one tool has.
type wideCase struct {
	name, description string
	inputs, warnings  int
}

func wideCases(n int) []wideCase {
	post := func(operation, components string) string {
		return "paths: {/a: {post: {" + operation + "}}}\ncomponents: {" + components + "}"
	}
	body := func(schema, schemas string) string {
		return post("requestBody: {required: true, content: {application/json: {schema: "+schema+"}}}", "schemas: {"+schemas+"}")
	}
	return []wideCase{
		{"parameters", post("parameters: ["+many(n, "{name: P#, in: header}, {name: p#, in: header}")+"]", ""), n, 0},
		{"aliases", post("parameters: ["+manyAliases(n)+"]", ""), n, 0},
		{"required", body("{properties: {"+many(n, "p#: {}, r#: {readOnly: true}")+"}, required: ["+many(n, "p#, q#, r#")+"]}", ""), 2 * n, 0},
		{"allOf", body("{allOf: ["+many(n, ref("S#"))+"]}", many(n, "S#: {properties: {p#: {}}, required: [p#]}")), n, 0},
		{"anyOf chain", body(ref("S0"), many(n, "S#: {anyOf: [{type: string}, "+ref("S^")+"]}")+fmt.Sprintf(", S%d: {}", n)), 1, 0},
		{"subtypes", body("{anyOf: ["+many(n, "{allOf: ["+ref("S#")+"], minProperties: 1}")+"]}", many(n, "S#: {allOf: ["+ref("B")+"]}")+", B: {oneOf: ["+many(n, ref("S#"))+"]}"), 1, 0},
		{"files", post("requestBody: {content: {multipart/form-data: {schema: {properties: {a: "+ref("A")+"}}}}}",
			"schemas: {A: {anyOf: ["+strings.Repeat(ref("B")+",", n)+"]}, B: {anyOf: ["+strings.Repeat(ref("C")+",", n)+"]}, C: {anyOf: ["+many(n, "{const: #}")+"]}}"), 1, 0},
		{"enums", body("{allOf: [{enum: ["+many(n, "a#")+"]}, {enum: ["+many(n, "a^")+"]}]}", ""), 1, 0},
		{"warnings", post("parameters: ["+many(n, "{name: p#, in: nowhere}")+"]", ""), 0, n},
	}
}

// manyAliases writes parameters whose names all have the alias "a".
func manyAliases(n int) string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf("{name: a%c%c, in: query}", 0x4e00+i%300, 0x4e00+i/300)
	}
	return strings.Join(all, ", ")
}

func TestLongListsLoseNothing(t *testing.T) {
	for _, c := range wideCases(300) {
		t.Run(c.name, func(t *testing.T) {
			set := Generate(t, c.description)
			Equal(t, len(Tool(t, set, "post-a").HTTP.Inputs), c.inputs)
			Equal(t, len(set.Warnings), c.warnings)
			if c.warnings > 0 {
				Equal(t, strings.Contains(fmt.Sprintf("%#v", set.Warnings), "#/paths/~1a/post/parameters/299"), true)
			}
		})
	}
}

func TestThousandsOfSubtypesStayWithinTheLimit(t *testing.T) {
	cases := wideCases(3000)
	subtypes := cases[slices.IndexFunc(cases, func(c wideCase) bool { return c.name == "subtypes" })]
	Equal(t, Names(Generate(t, subtypes.description)), "post-a!")
}

// Each case should take about ten times as long at the larger size.
func BenchmarkLongLists(b *testing.B) {
	for _, n := range []int{5_000, 50_000} {
		for _, c := range wideCases(n) {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					Generate(b, c.description)
				}
			})
		}
	}
}

func TestALongChainOfParametersIsFollowed(t *testing.T) {
	set := Generate(t, `paths: {/a: {get: {parameters: [{$ref: "#/x/P0"}]}}}`+"\nx: {"+many(200, `P#: {$ref: "#/x/P^"}`)+", P200: {name: $.fields, in: query}}")
	Equal(t, Tool(t, set, "get-a").HTTP.Inputs["fields"].Name, "$.fields")
}

func TestAPathThatNoServerTakesIsPassedOver(t *testing.T) {
	set := Generate(t, `paths: {/a: {get: {}}, ? "/`+strings.Repeat("{v}", 6000)+`": {get: {}}}`)
	Equal(t, Names(set), "get-a")
	Equal(t, Codes(set), "unreadable")
}
