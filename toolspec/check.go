package toolspec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spotlight-tools/spotlight/internal/document"
)

// InputError says that a value does not fit its schema.
type InputError struct {
	// Problems names each input that is wrong, and what it needs.
	Problems []string
}

// Error gives the first few problems.
func (e *InputError) Error() string {
	const most = 10
	if len(e.Problems) > most {
		return fmt.Sprintf("%s; and %d more", strings.Join(e.Problems[:most], "; "), len(e.Problems)-most)
	}
	return strings.Join(e.Problems, "; ")
}

// Checker checks values against one schema. It is safe for concurrent use.
type Checker struct {
	schema *jsonschema.Schema
	budget *budget
}

// NewChecker compiles a self-contained JSON Schema 2020-12, such as a tool's
// InputSchema. It loads nothing, and does not assert formats.
func NewChecker(schema json.RawMessage) (*Checker, error) {
	if err := checkNumbers(schema); err != nil {
		return nil, fmt.Errorf("the schema: %w", err)
	}
	const name = "spotlight:///schema.json"
	c := jsonschema.NewCompiler()
	c.Draft = draftFor(schema)
	for format := range jsonschema.Formats { // it asserts them all in a schema that has no $schema
		c.Formats[format] = func(any) bool { return true }
	}
	c.LoadURL = func(url string) (io.ReadCloser, error) { return nil, fmt.Errorf("%s is outside the schema", url) }
	checker := &Checker{}
	if bytes.Contains(schema, []byte(`"$ref"`)) { // without one, nothing recurs
		checker.budget = &budget{}
		c.RegisterExtension("budget", nil, checker.budget)
	}
	if err := c.AddResource(name, bytes.NewReader(schema)); err != nil {
		return nil, err
	}
	var err error
	if checker.schema, err = c.Compile(name); err != nil {
		return nil, err
	}
	return checker, nil
}

// draftFor picks 2019-09 for a schema that it reads as 2020-12 does, which is nearly all.
// For 2020-12 the library looks for dynamic anchors in time that grows with the square of the size.
func draftFor(schema []byte) *jsonschema.Draft {
	for _, differs := range [...]string{`"prefixItems"`, `"items":[`, `"items": [`, `"unevaluatedItems"`, `"$dynamic`, `"$recursive`, `"$anchor"`} {
		if bytes.Contains(schema, []byte(differs)) {
			return jsonschema.Draft2020
		}
	}
	return jsonschema.Draft2019
}

// Check returns an [*InputError] if value, which is JSON, does not fit.
func (c *Checker) Check(value json.RawMessage) error {
	if err := checkNumbers(value); err != nil {
		return &InputError{[]string{err.Error()}}
	}
	dec := json.NewDecoder(bytes.NewReader(value))
	dec.UseNumber()
	var decoded any
	if err := dec.Decode(&decoded); err != nil {
		return &InputError{[]string{"not valid JSON: " + err.Error()}}
	}
	var invalid *jsonschema.ValidationError
	if err := c.budget.validate(c.schema, decoded, len(value)); errors.Is(err, overBudget) {
		return &InputError{[]string{"the inputs nest too many alternatives to be checked; give them with fewer levels"}}
	} else if !errors.As(err, &invalid) {
		return err
	}
	problems := explain(invalid)
	slices.Sort(problems)
	return &InputError{slices.Compact(problems)}
}

// longestNumber is enough to write any float64 in full.
const longestNumber = 1100

// checkNumbers refuses what the validator would hang or panic on. It also
// refuses a repeated key, which two readers could take in two ways.
func checkNumbers(value []byte) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(value))
	for first := true; ; first = false {
		outside := dec.StackDepth() == 0
		token, err := dec.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("not valid JSON: %w", err)
		case outside && !first:
			return errors.New("not valid JSON: more follows the value")
		case token.Kind() == '0' && len(token.String()) > longestNumber:
			return errors.New(atInput(string(dec.StackPointer()), fmt.Sprintf("the number is longer than %d characters", longestNumber)))
		case token.Kind() == '0':
			if _, ok := document.Finite(token.String()); !ok {
				return errors.New(atInput(string(dec.StackPointer()), "the number is out of range"))
			}
		}
	}
}

// longestWay keeps the account of nested alternatives from doubling at each level.
const longestWay = 500

// explain lists the causes at the leaves. Of alternatives it keeps the one that
// got furthest into the value, which is most likely the one that was meant.
func explain(e *jsonschema.ValidationError) []string {
	if len(e.Causes) == 0 {
		return []string{atInput(e.InstanceLocation, strings.ReplaceAll(e.Message, "<nil>", "null"))}
	}
	causes := e.Causes
	if strings.HasSuffix(e.KeywordLocation, "/anyOf") {
		furthest := 0
		for _, cause := range causes {
			furthest = max(furthest, reach(cause))
		}
		causes = slices.DeleteFunc(slices.Clone(causes), func(c *jsonschema.ValidationError) bool { return reach(c) < furthest })
		if len(causes) > 1 {
			var ways []string
			for _, cause := range causes[:min(len(causes), 4)] {
				way := strings.Join(explain(cause), " and ")
				if len(way) > longestWay {
					way = strings.ToValidUTF8(way[:longestWay], "") + "…"
				}
				ways = append(ways, way)
			}
			return []string{strings.Join(slices.Compact(ways), ", or ")}
		}
	}
	var problems []string
	for _, cause := range causes {
		problems = append(problems, explain(cause)...)
	}
	return problems
}

func reach(e *jsonschema.ValidationError) int {
	deepest := 2 * strings.Count(e.InstanceLocation, "/")
	if len(e.Causes) == 0 && !strings.HasSuffix(e.KeywordLocation, "/type") {
		deepest++
	}
	for _, cause := range e.Causes {
		deepest = max(deepest, reach(cause))
	}
	return deepest
}

func atInput(pointer, message string) string {
	if pointer == "" {
		return message
	}
	return strings.Join(slices.Collect(jsontext.Pointer(pointer).Tokens()), ".") + ": " + message
}
