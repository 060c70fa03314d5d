package validate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// Schema is a compiled schema. It never changes.
type Schema struct {
	root *rule
	seed maphash.Seed
}

// A rule is one schema, with the keywords of every draft in one form.
type rule struct {
	// source holds the keywords that are used as the library compiled them.
	source *jsonschema.Schema

	choices []*choice // const and enum
	bounds  []bound
	pattern *pattern

	named map[string]property
	// tags are the properties that take one value alone, which usually tell alternatives apart.
	tags                  []tag
	patterned             []patterned
	additional            *rule
	closed                bool
	propertyNames         *rule
	dependents            []dependent
	unevaluatedProperties *rule

	prefix           []*rule
	items            *rule
	contains         *rule
	unevaluatedItems *rule

	refs                       []*rule
	allOf, anyOf, oneOf        []*rule
	not                        *rule
	condition, then, otherwise *rule
}

// A property is what an object's schema says of one name. Its rule is nil if it is only required.
type property struct {
	rule     *rule
	required bool
}

type tag struct {
	name  string
	value *choice
}

type patterned struct {
	pattern *pattern
	rule    *rule
}

// A dependent holds for an object that has the named property.
type dependent struct {
	name     string
	required []string
	rule     *rule
}

const (
	schemaURL = "spotlight:///schema.json"
	// maxSchemaDepth is the most that jsontext reads.
	maxSchemaDepth = 10_000
)

// Compile reads a self-contained JSON Schema 2020-12. It loads nothing, and does not assert formats.
func Compile(text []byte) (*Schema, error) {
	if _, err := admit(context.Background(), text, maxSchemaDepth); err != nil {
		return nil, fmt.Errorf("the schema: %w", err)
	}
	library := jsonschema.NewCompiler()
	library.Draft = draftFor(text)
	library.LoadURL = func(url string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("%s is outside the schema", url)
	}
	if err := library.AddResource(schemaURL, bytes.NewReader(text)); err != nil {
		return nil, err
	}
	source, err := library.Compile(schemaURL)
	if err != nil {
		return nil, err
	}
	c := compiler{
		rules:  map[*jsonschema.Schema]*rule{},
		seed:   maphash.MakeSeed(),
		hasIDs: bytes.Contains(text, []byte(`"$id"`)),
	}
	root := c.rule(source)
	if c.err != nil {
		return nil, fmt.Errorf("the schema: %w", c.err)
	}
	return &Schema{root: root, seed: c.seed}, nil
}

// draftFor picks 2019-09 for a schema that it reads as 2020-12 does, which is nearly all.
// For 2020-12 the library looks for dynamic anchors in time that grows with the square of the size.
func draftFor(schema []byte) *jsonschema.Draft {
	for _, differs := range [...]string{
		`"prefixItems"`, `"items":[`, `"items": [`, `"unevaluatedItems"`, `"$dynamic`, `"$recursive`, `"$anchor"`,
	} {
		if bytes.Contains(schema, []byte(differs)) {
			return jsonschema.Draft2020
		}
	}
	return jsonschema.Draft2019
}

// A compiler turns the library's schemas into rules.
type compiler struct {
	rules  map[*jsonschema.Schema]*rule
	seed   maphash.Seed
	hasIDs bool
	err    error
}

func (c *compiler) rule(s *jsonschema.Schema) *rule {
	if s == nil {
		return nil
	}
	if known := c.rules[s]; known != nil {
		return known
	}
	r := &rule{source: s}
	c.rules[s] = r
	c.addScalars(r, s)
	c.addObject(r, s)
	c.addArray(r, s)
	c.addRefs(r, s)
	r.allOf = c.list(s.AllOf)
	r.anyOf = c.list(s.AnyOf)
	r.oneOf = c.list(s.OneOf)
	r.not = c.rule(s.Not)
	r.condition = c.rule(s.If)
	r.then = c.rule(s.Then)
	r.otherwise = c.rule(s.Else)
	return r
}

func (c *compiler) list(schemas []*jsonschema.Schema) []*rule {
	var rules []*rule
	for _, s := range schemas {
		rules = append(rules, c.rule(s))
	}
	return rules
}

func (c *compiler) addScalars(r *rule, s *jsonschema.Schema) {
	c.addChoice(r, "const", s.Constant)
	c.addChoice(r, "enum", s.Enum)
	r.addBound(s.Minimum, atLeast, "must be >= %v but found %v")
	r.addBound(s.ExclusiveMinimum, above, "must be > %v but found %v")
	r.addBound(s.Maximum, atMost, "must be <= %v but found %v")
	r.addBound(s.ExclusiveMaximum, below, "must be < %v but found %v")
	r.addBound(s.MultipleOf, decimal.isMultipleOf, "%[2]v not multipleOf %[1]v")
	if s.Pattern != nil {
		r.pattern = newPattern(s.Pattern)
	}
}

func (c *compiler) addChoice(r *rule, keyword string, values []any) {
	if len(values) == 0 {
		return
	}
	listed, err := newChoice(keyword, values, c.seed)
	if err != nil {
		c.err = err
		return
	}
	r.choices = append(r.choices, listed)
}

// maxTags keeps the search for tags cheaper than the check that it may save.
const maxTags = 2

func (c *compiler) addObject(r *rule, s *jsonschema.Schema) {
	if len(s.Properties)+len(s.Required) > 0 {
		r.named = make(map[string]property, len(s.Properties))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		inner := c.rule(s.Properties[name])
		r.named[name] = property{rule: inner}
		if len(inner.choices) > 0 && len(inner.choices[0].values) == 1 && len(r.tags) < maxTags {
			r.tags = append(r.tags, tag{name: name, value: inner.choices[0]})
		}
	}
	for _, name := range s.Required { // The library has refused a name that is listed twice.
		r.named[name] = property{rule: r.named[name].rule, required: true}
	}
	for expression, inner := range s.PatternProperties {
		r.patterned = append(r.patterned, patterned{pattern: newPattern(expression), rule: c.rule(inner)})
	}
	slices.SortFunc(r.patterned, func(a, b patterned) int {
		return strings.Compare(a.pattern.String(), b.pattern.String())
	})
	r.additional = c.boolOrSchema(s.AdditionalProperties)
	r.closed = s.AdditionalProperties == false
	r.propertyNames = c.rule(s.PropertyNames)
	r.unevaluatedProperties = c.rule(s.UnevaluatedProperties)

	for name, needs := range s.Dependencies {
		names, _ := needs.([]string)
		r.dependents = append(r.dependents, dependent{name: name, required: names, rule: c.boolOrSchema(needs)})
	}
	for name, names := range s.DependentRequired {
		r.dependents = append(r.dependents, dependent{name: name, required: names})
	}
	for name, inner := range s.DependentSchemas {
		r.dependents = append(r.dependents, dependent{name: name, rule: c.rule(inner)})
	}
	slices.SortStableFunc(r.dependents, func(a, b dependent) int { return strings.Compare(a.name, b.name) })
}

func (c *compiler) addArray(r *rule, s *jsonschema.Schema) {
	r.prefix = c.list(s.PrefixItems)
	r.items = c.rule(s.Items2020)
	switch items := s.Items.(type) {
	case *jsonschema.Schema:
		r.items = c.rule(items)
	case []*jsonschema.Schema:
		r.prefix = c.list(items)
		r.items = c.boolOrSchema(s.AdditionalItems)
	}
	r.contains = c.rule(s.Contains)
	r.unevaluatedItems = c.rule(s.UnevaluatedItems)
}

// boolOrSchema returns nil for anything that is neither.
func (c *compiler) boolOrSchema(keyword any) *rule {
	switch keyword := keyword.(type) {
	case bool:
		return &rule{source: &jsonschema.Schema{Always: &keyword}}
	case *jsonschema.Schema:
		return c.rule(keyword)
	}
	return nil
}

// addRefs takes a dynamic reference for a plain one, which it is within a single resource.
func (c *compiler) addRefs(r *rule, s *jsonschema.Schema) {
	if s.Ref != nil {
		r.refs = append(r.refs, c.rule(s.Ref))
	}
	for _, target := range [...]*jsonschema.Schema{s.DynamicRef, s.RecursiveRef} {
		if target == nil {
			continue
		}
		if c.hasIDs || !strings.HasPrefix(target.Location, schemaURL) {
			c.err = errors.New("a dynamic reference cannot be followed between schemas that each have an $id; use $ref")
			return
		}
		r.refs = append(r.refs, c.rule(target))
	}
}
