package integration_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// TestNoInputThatFailsAConditionIsSentUnasked sends random calls under random conditions, with no
// approval. Each request that arrives is read as a server would, and judged by the oracle below.
func TestNoInputThatFailsAConditionIsSentUnasked(t *testing.T) {
	g := conditionMaker{Rand: rand.New(rand.NewPCG(19, 1))}
	sent, held := 0, 0
	for range 200 {
		unless := object{"v": g.schema(2)}
		if g.IntN(3) == 0 {
			unless["limit"] = g.bounds()
		}
		written, err := json.Marshal(unless)
		Must(t, err)
		set := paymentsUnless(t, string(written))
		for range 60 {
			inputs := g.inputs(unless)
			opts := integration.Options{Transport: transportFunc(func(r *http.Request) int {
				sent++
				if !requestMeets(t, unless, r) {
					t.Errorf("under %s, %s was sent unasked", written, inputs)
				}
				return http.StatusOK
			})}
			call, err := integration.Prepare(set, "pay", inputs)
			if err != nil {
				continue
			}
			call.Because = "" // Send must not take the call's word for it.
			if _, err := integration.Send(t.Context(), set, call, opts); errors.Is(err, integration.ErrWaits) {
				held++
			} else {
				Must(t, err)
			}
		}
	}
	t.Logf("%d calls were sent, and %d held", sent, held)
	if sent < 1000 || held < 1000 {
		t.Error("too few calls went one way to show anything")
	}
}

// requestMeets is the oracle. It shares no code with the product.
func requestMeets(t *testing.T, unless object, r *http.Request) bool {
	var body object
	decoder := json.NewDecoder(r.Body)
	decoder.UseNumber()
	Must(t, decoder.Decode(&body))
	fields := map[string][]any{}
	for name, value := range body {
		fields[name] = append(fields[name], value)
	}
	for name, values := range r.URL.Query() {
		name = strings.ToLower(strings.TrimSuffix(name, "[]"))
		for _, text := range values {
			fields[name] = append(fields[name], text)
		}
	}
	for name, schema := range unless {
		// A query has only text, which the server reads as whatever the field needs.
		fails := func(value any) bool {
			text, isText := value.(string)
			inQuery := isText && body[name] != value
			var parsed any
			if inQuery && json.Unmarshal([]byte(text), &parsed) == nil {
				if _, isNumber := parsed.(float64); isNumber {
					parsed = json.Number(text)
				}
				return !meets(schema.(object), parsed) && !meets(schema.(object), value)
			}
			return !meets(schema.(object), value)
		}
		if len(fields[name]) == 0 || slices.ContainsFunc(fields[name], fails) {
			return false
		}
	}
	return true
}

func meets(schema object, value any) bool {
	for keyword, argument := range schema {
		if !meetsKeyword(keyword, argument, value) {
			return false
		}
	}
	return true
}

func meetsKeyword(keyword string, argument, value any) bool {
	text, isText := value.(string)
	items, isList := value.([]any)
	members, _ := value.(object)
	meetsIt := func(schema any) bool { return meets(schema.(object), value) }
	fitsArgument := func(item any) bool { return meets(argument.(object), item) }
	switch keyword {
	case "minimum":
		return eachReading(value, argument, func(order int) bool { return order >= 0 })
	case "maximum":
		return eachReading(value, argument, func(order int) bool { return order <= 0 })
	case "exclusiveMinimum":
		return eachReading(value, argument, func(order int) bool { return order > 0 })
	case "exclusiveMaximum":
		return eachReading(value, argument, func(order int) bool { return order < 0 })
	case "enum":
		return slices.Contains(argument.([]any), any(text)) && isText
	case "pattern":
		return isText && regexp.MustCompile(argument.(string)).MatchString(text)
	case "maxLength":
		return isText && len([]rune(text)) <= argument.(int)
	case "not":
		return isText && text != "" && !fitsArgument(text) && !fitsArgument(strings.ToLower(strings.TrimSpace(text)))
	case "items":
		return len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool { return !fitsArgument(item) })
	case "contains":
		return slices.ContainsFunc(items, fitsArgument)
	case "maxItems":
		return isList && len(items) <= argument.(int)
	case "anyOf":
		return slices.ContainsFunc(argument.([]any), meetsIt)
	case "properties":
		for name, schema := range argument.(object) {
			if _, given := members[name]; !given {
				return false
			}
			for key, member := range members {
				if strings.EqualFold(key, name) && !meets(schema.(object), member) {
					return false
				}
			}
		}
		return true
	}
	panic("the oracle lacks " + keyword)
}

// eachReading reports whether a value is a number that keeps to a bound, both exactly and as a float64.
func eachReading(value, bound any, keeps func(order int) bool) bool {
	written, isNumber := value.(json.Number)
	if !isNumber {
		return false
	}
	limit := big.NewRat(int64(bound.(int)), 1)
	exact, _ := new(big.Rat).SetString(string(written))
	rounded, _ := strconv.ParseFloat(string(written), 64)
	return keeps(exact.Cmp(limit)) && keeps(new(big.Rat).SetFloat64(rounded).Cmp(limit))
}

// A conditionMaker makes conditions, and inputs that come close to them.
type conditionMaker struct{ *rand.Rand }

func (g conditionMaker) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g conditionMaker) bounds() object {
	schema := object{g.oneOf("maximum", "exclusiveMaximum"): 5}
	if g.IntN(2) == 0 {
		schema[g.oneOf("minimum", "exclusiveMinimum")] = 0
	}
	return schema
}

func (g conditionMaker) textSchema() object {
	if g.IntN(2) == 0 {
		return object{"enum": []any{"prod", g.oneOf("a", "5")}}
	}
	return object{"pattern": g.oneOf("^a", "^prod$", "[^a-z]", "^[a-z]+$")}
}

func (g conditionMaker) schema(depth int) object {
	switch g.IntN(4 + 4*min(depth, 1)) {
	case 0:
		return g.bounds()
	case 1:
		return g.textSchema()
	case 2:
		return object{"maxLength": 3}
	case 3:
		return object{"not": g.textSchema()}
	case 4:
		return object{g.oneOf("items", "contains"): g.schema(depth - 1), "maxItems": 2}
	case 5:
		return object{"anyOf": []any{g.schema(depth - 1), g.schema(depth - 1)}}
	case 6:
		return object{"properties": object{"a": g.schema(depth - 1), "b": g.schema(depth - 1)}}
	}
	return object{"properties": object{"a": g.schema(depth - 1)}}
}

func (g conditionMaker) number() string {
	return g.oneOf("0", "1", "2", "3", "4.5", "5", "5.0", "6", "-1", "-0", "6e0", "50e-1", "1e-400", "1e300",
		"4.99999999999999999999", "5.00000000000000000001")
}

// value returns JSON that mostly has the shape that the schema asks for.
func (g conditionMaker) value(schema object) string {
	if g.IntN(8) == 0 {
		return g.oneOf("null", "true", "[]", "{}", `"3"`, "3", "[3]", `["prod"]`)
	}
	if choices, has := schema["anyOf"].([]any); has {
		return g.value(choices[g.IntN(2)].(object))
	}
	var parts []string
	if properties, has := schema["properties"].(object); has {
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			for range 1 + g.IntN(6)/5 {
				key := g.oneOf(name, name, name, name, name, strings.ToUpper(name))
				parts = append(parts, fmt.Sprintf("%q:%s", key, g.value(properties[name].(object))))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	for _, keyword := range []string{"items", "contains"} {
		if item, has := schema[keyword].(object); has {
			for range g.IntN(4) {
				parts = append(parts, g.value(item))
			}
			return "[" + strings.Join(parts, ",") + "]"
		}
	}
	if schema["maximum"] != nil || schema["exclusiveMaximum"] != nil {
		return g.number()
	}
	return g.oneOf(`"a"`, `"A"`, `"ab"`, `"prod"`, `"PROD"`, `" prod"`, `"pr\u006fd"`, `"test"`, `""`, `"5"`)
}

func (g conditionMaker) inputs(unless object) []byte {
	members := []string{`"code":"x"`}
	for range 1 + g.IntN(20)/19 - g.IntN(20)/19 { // It may be left out, or given twice.
		members = append(members, `"v":`+g.value(unless["v"].(object)))
	}
	if g.IntN(8) > 0 {
		members = append(members, `"limit":`+g.number())
	}
	if g.IntN(5) == 0 {
		members = append(members, fmt.Sprintf(`"filter":{%q:%s}`, g.oneOf("v", "limit", "Limit", "limit[]", "other"), g.number()))
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}
