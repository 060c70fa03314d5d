package diff

import (
	"reflect"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// key is the operation without the names of its path's variables, which are not sent.
func (a Address) key() string {
	var key strings.Builder
	for rest := a.Operation; rest != ""; {
		fixed, variable, opens := strings.Cut(rest, "{")
		key.WriteString(fixed)
		if opens {
			key.WriteString("{}")
		}
		_, rest, _ = strings.Cut(variable, "}")
	}
	return key.String()
}

func (r *report) compareAddresses(old, now Address) {
	operation := Change{Kind: OperationChanged, Impact: Sensitive, Message: "leads to another operation"}
	if old.key() == now.key() && onlyRenames(old.Operation, now.Operation) {
		operation = Change{Kind: DetailChanged, Impact: Minor, Message: "has other names in its path"}
	}
	r.addIfDifferent(old.Operation, now.Operation, operation)

	host := Change{Kind: HostChanged, Impact: Sensitive, Old: old.Origin + old.Base, New: now.Origin + now.Base}
	host.Replaces = true
	switch {
	case old.Origin != now.Origin:
		host.Message = "leads to another host"
		r.add(host)
	case old.Base != now.Base:
		host.Message = "leads to another path on its host"
		r.add(host)
	}
	if old.Private != now.Private {
		r.add(Change{Kind: RequestChanged, Impact: Sensitive, Message: "has another user, query or key in its URL"})
	}
}

// onlyRenames reports whether two operations of one key give their variables new
// names. A variable that moves sends its value elsewhere, as does another expression.
func onlyRenames(old, now string) bool {
	was := strings.Split(old, "{")
	is := strings.Split(now, "{")
	for i := 1; i < min(len(was), len(is)); i++ {
		name, _, _ := strings.Cut(was[i], "}")
		if was[i] != is[i] && strings.Contains(now, "{"+name+"}") {
			return false
		}
	}
	return !strings.Contains(now, "${{")
}

// compareRest compares all that the other steps have not.
func (r *report) compareRest(old, now *Tool) error {
	if reflect.DeepEqual(old.Rest, now.Rest) {
		return nil
	}
	sameRule := r.compareRuleWording(old, now)
	differences, err := compareJSON(old.Rest, now.Rest)
	for _, d := range differences {
		if r.isReported(d, sameRule) {
			continue
		}
		c := Change{Field: d.field(), Message: "changed"}
		c.Kind, c.Impact = d.classify(now.writesUnasked())
		if !old.mayHoldCredential(d.path) && !now.mayHoldCredential(d.path) {
			c.show(d)
		}
		r.add(c)
	}
	return err
}

// isReported reports whether an earlier step has already put a difference into better words.
func (r *report) isReported(d difference, sameRule bool) bool {
	isDescription := d.lastKey() == "description" && d.was.Kind() != '{' && d.is.Kind() != '{'
	switch {
	case d.inRule() && (sameRule || isDescription):
		return true
	case d.inAddress():
		return true
	case d.inPlace() && len(d.path) == 3:
		// The input came or went.
		return slices.ContainsFunc(r.changes, func(c Change) bool { return c.Input == d.lastKey() })
	}
	return false
}

// classify takes a difference for sensitive unless it is known to be less.
func (d difference) classify(writesUnasked bool) (kind, impact string) {
	movesInput := d.inPlace() && (d.lastKey() == "in" || d.lastKey() == "name")
	ruleWasRemoved := len(d.is) == 0 && d.lastKey() == "rule"
	switch {
	case slices.Contains([]string{"tags", "keywords", "deprecated", "readOnly"}, d.path[0]):
		return DetailChanged, Minor
	case writesUnasked, !d.inBinding(), d.path[0] == "action", movesInput:
		return RequestChanged, Sensitive
	case d.inRule() && !ruleWasRemoved:
		// The inputs must fit the rule, as they must their schema.
		return RequestChanged, Breaking
	}
	return RequestChanged, Minor
}

// inBinding reports whether the difference is in a binding whose fields are known here.
// Any difference in another kind of binding is reported, and is sensitive.
func (d difference) inBinding() bool {
	return slices.Contains([]string{"http", "graphql", "mcp", "action"}, d.path[0])
}

// inPlace reports whether the difference is in where one of the inputs goes.
func (d difference) inPlace() bool { return d.inBinding() && len(d.path) > 2 && d.path[1] == "inputs" }

// inRule reports whether the difference is in the rule that the inputs must fit together.
func (d difference) inRule() bool {
	return slices.Contains(d.path[:min(len(d.path), 3)], "rule") && !d.inPlace()
}

// inAddress reports whether the difference is a whole binding, or a part of one that [Address] holds.
func (d difference) inAddress() bool {
	if !d.inBinding() {
		return false
	}
	switch strings.Join(d.path[1:], ".") {
	case "", "method", "path", "baseUrl", "url", "type", "field", "name", "request.method", "request.url":
		return true
	}
	return false
}

// compareRuleWording reports the descriptions that changed in the rule that a tool's
// inputs must fit together. It returns whether the two rules take the same values.
func (r *report) compareRuleWording(old, now *Tool) (sameRule bool) {
	if len(old.Rule) == 0 || len(now.Rule) == 0 {
		return false
	}
	// compareJSON reports a rule that is not JSON.
	was, _ := toolschema.Parse("rule", old.Rule)
	is, _ := toolschema.Parse("rule", now.Rule)
	if !was.Given() || !is.Given() {
		return false
	}
	rules := newSchemaPair(was, is, false)
	for _, c := range rules.otherRewordings(old.RuleField) {
		r.add(c)
	}
	sameRule = rules.sameInRules().schemas(was, is)
	if sameRule && !rules.sameButForWording().schemas(was, is) {
		r.add(Change{Kind: DetailChanged, Impact: Minor, Field: old.RuleField, Message: "has other annotations"})
	}
	return sameRule
}
