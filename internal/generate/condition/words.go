package condition

import (
	"fmt"
	"strings"
)

// String says what the condition asks, as in `amount is at most 5000 and currency is "usd"`.
// It holds the definition's own text, which a page or a terminal must escape.
func (c *Condition) String() string { return strings.Join(c.root.clauses(""), " and ") }

// clauses returns what the rule says of its subject. All of them must hold.
func (r *rule) clauses(subject string) []string {
	var clauses []string
	for _, predicate := range r.predicates() {
		clauses = append(clauses, subject+" "+predicate)
	}
	for _, p := range r.properties {
		clauses = append(clauses, p.rule.clauses(strings.TrimPrefix(subject+"."+p.name, "."))...)
	}
	if r.closed {
		clauses = append(clauses, subject+" has nothing else")
	}
	if r.items != nil {
		clauses = append(clauses, r.items.clauses("each "+strings.TrimPrefix(subject, "each ")+"[]")...)
	}
	if r.contains != nil {
		clauses = append(clauses, grouped(r.contains.clauses("some "+subject+"[]"), " and "))
	}
	for _, part := range r.allOf {
		clauses = append(clauses, part.clauses(subject)...)
	}
	var alternatives []string
	for _, part := range r.anyOf {
		alternatives = append(alternatives, grouped(part.clauses(subject), " and "))
	}
	if alternatives != nil {
		clauses = append(clauses, grouped(alternatives, " or "))
	}
	if clauses == nil && r.types == given {
		return []string{subject + " is given"}
	}
	if clauses == nil && !r.integer {
		return []string{subject + " is " + r.types.String()}
	}
	return clauses
}

func grouped(clauses []string, conjunction string) string {
	if len(clauses) == 1 {
		return clauses[0]
	}
	return "(" + strings.Join(clauses, conjunction) + ")"
}

// predicates words the keywords that take no schema, and not.
func (r *rule) predicates() []string {
	var predicates []string
	if r.integer {
		predicates = append(predicates, "is "+strings.Replace(r.types.String(), number.String(), "a whole number", 1))
	}
	if choices := r.choicesInWords(); choices != "" {
		predicates = append(predicates, "is "+choices)
	}
	for _, phrase := range [...]struct{ keyword, format string }{
		{keyword: "minimum", format: "is at least %s"},
		{keyword: "exclusiveMinimum", format: "is above %s"},
		{keyword: "maximum", format: "is at most %s"},
		{keyword: "exclusiveMaximum", format: "is below %s"},
		{keyword: "multipleOf", format: "is a multiple of %s"},
		{keyword: "minLength", format: "has %s or more characters"},
		{keyword: "maxLength", format: "has %s or fewer characters"},
		{keyword: "minItems", format: "has %s or more items"},
		{keyword: "maxItems", format: "has %s or fewer items"},
	} {
		if value := r.values[phrase.keyword]; value.Given() {
			predicates = append(predicates, fmt.Sprintf(phrase.format, value.JSON()))
		}
	}
	if r.values["uniqueItems"].Given() {
		predicates = append(predicates, "repeats no item")
	}
	if pattern := r.values["pattern"]; pattern.Given() {
		predicates = append(predicates, "matches /"+pattern.Text()+"/")
	}
	if r.not != nil {
		predicates = append(predicates, r.not.denial())
	}
	return predicates
}

// denial words the schema of a not.
func (r *rule) denial() string {
	if pattern := r.values["pattern"]; pattern.Given() {
		return "does not match /" + pattern.Text() + "/"
	}
	return "is not " + r.choicesInWords()
}

func (r *rule) choicesInWords() string {
	var choices []string
	for _, choice := range r.choices() {
		choices = append(choices, choice.JSON())
	}
	if len(choices) > 1 {
		return "one of [" + strings.Join(choices, ", ") + "]"
	}
	return strings.Join(choices, "")
}
