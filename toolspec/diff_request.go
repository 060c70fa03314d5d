package toolspec

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// key is the operation without the names of its path's variables, which are not sent.
func (a Address) key() string {
	var key strings.Builder
	for rest := a.Operation; rest != ""; {
		fixed, variable, opens := strings.Cut(rest, "{")
		if key.WriteString(fixed); opens {
			key.WriteString("{}")
		}
		_, rest, _ = strings.Cut(variable, "}")
	}
	return key.String()
}

func (r *report) address(old, now Address) {
	c := Change{Kind: OperationChanged, Impact: Sensitive, Message: "leads to another operation", Old: old.Operation, New: now.Operation}
	if old.key() == now.key() && onlyRenames(old.Operation, now.Operation) {
		c.Kind, c.Impact, c.Message = DetailChanged, Minor, "has other names in its path"
	}
	r.differ(c)
	switch {
	case old.Origin != now.Origin:
		r.add(Change{Kind: HostChanged, Impact: Sensitive, Message: "leads to another host", Old: old.Origin + old.Base, New: now.Origin + now.Base})
	case old.Base != now.Base:
		r.add(Change{Kind: HostChanged, Impact: Sensitive, Message: "leads to another path on its host", Old: old.Origin + old.Base, New: now.Origin + now.Base})
	}
	if old.private != now.private {
		r.add(Change{Kind: RequestChanged, Impact: Sensitive, Message: "has another user or query in its URL"})
	}
}

// onlyRenames reports whether two operations of one key give their variables new
// names. A variable that moves sends its value elsewhere, as does another expression.
func onlyRenames(old, now string) bool {
	was, is := strings.Split(old, "{"), strings.Split(now, "{")
	for i := 1; i < min(len(was), len(is)); i++ {
		if name, _, _ := strings.Cut(was[i], "}"); was[i] != is[i] && strings.Contains(now, "{"+name+"}") {
			return false
		}
	}
	return !strings.Contains(now, "${{")
}

// rest compares all that the other steps have not. It goes by the JSON form, so
// that a field which a binding gains is compared too.
func (r *report) rest(old, now *Tool) error {
	a, b := *old, *now
	for _, t := range []*Tool{&a, &b} {
		t.Name, t.ID, t.PlainNames, t.Description, t.Answer, t.InputSchema, t.Cut, t.Approval = "", "", nil, "", "", nil, false, nil
		t.Tags = slices.Sorted(slices.Values(t.Tags))
		t.Sensitive = nil
		t.Overlaps = nil // they follow from other tools, whose own changes are told
	}
	if reflect.DeepEqual(a, b) {
		return nil
	}
	unattended := now.WritesUnasked()
	sameRule := r.ruleWording(old, now)
	return compareJSON(a, b, func(path []string, was, is jsontext.Value) {
		c := Change{Kind: RequestChanged, Impact: Minor, Field: strings.Join(path, "."), Message: "changed"}
		if !old.mayHoldCredential(path) && !now.mayHoldCredential(path) {
			c.show(was, is)
		}
		binding := slices.Contains([]string{"http", "graphql", "mcp", "action"}, path[0])
		placed := binding && len(path) > 2 && path[1] == "inputs"
		inRule := slices.Contains(path[:min(len(path), 3)], "rule") && !placed
		switch last := path[len(path)-1]; {
		case inRule && (sameRule || last == "description" && was.Kind() != '{' && is.Kind() != '{'):
			return // told as another description
		case binding && len(path) == 1, binding && isAddress(path[1:]):
			return // told as another operation or host
		case placed && len(path) == 3 && slices.ContainsFunc(r.changes, func(told Change) bool { return told.Input == last }):
			return // told as an input that came or went
		case slices.Contains([]string{"tags", "deprecated", "readOnly"}, path[0]):
			c.Kind = DetailChanged
		case unattended, !binding, path[0] == "action", placed && (last == "in" || last == "name"):
			c.Impact = Sensitive
		case inRule && (len(is) > 0 || last != "rule"):
			c.Impact = Breaking // the inputs must fit it, as they must their schema
		}
		r.add(c)
	})
}

// show gives a change its two JSON values, unless all that differs in them must stay hidden.
func (c *Change) show(was, is jsontext.Value) {
	old, now := withoutCredentials(was), withoutCredentials(is)
	if old != now {
		c.Old = old
		c.New = now
	}
}

// ruleWording reports the descriptions that changed in the rule that a tool's inputs must fit
// together. It returns whether the two rules take the same values.
func (r *report) ruleWording(old, now *Tool) (sameRule bool) {
	field, was := old.inputRule()
	_, is := now.inputRule()
	if !was.Given() || !is.Given() {
		return false
	}
	rules := newSchemaPair(was, is, false)
	for _, c := range rules.otherRewordings(field) {
		r.add(c)
	}
	sameRule = rules.sameInRules().schemas(was, is)
	if sameRule && !rules.sameButForWording().schemas(was, is) {
		r.add(Change{Kind: DetailChanged, Impact: Minor, Field: field, Message: "has other annotations"})
	}
	return sameRule
}

// inputRule returns the rule of a tool's binding, if it has one, and where it is in the JSON form.
func (t *Tool) inputRule() (field string, rule document.Node) {
	var holder Tool
	switch {
	case t.HTTP != nil && t.HTTP.Body != nil:
		field = "http.body.rule"
		holder.InputSchema = t.HTTP.Body.Rule
	case t.MCP != nil:
		field = "mcp.rule"
		holder.InputSchema = t.MCP.Rule
	}
	if len(holder.InputSchema) > 0 {
		rule, _ = holder.schemaRoot() // compareJSON reports a rule that is not JSON
	}
	return field, rule
}

// isAddress reports whether keys lead, within a binding, to what Route or Endpoint returns.
func isAddress(keys []string) bool {
	return slices.Contains([]string{"method", "path", "baseUrl", "url", "type", "field", "name", "request.method", "request.url"}, strings.Join(keys, "."))
}

func (r *report) sets(before, after *Set) error {
	r.differ(Change{Kind: IntegrationRenamed, Impact: Breaking, Message: "has another id, and so has each tool", Old: before.Integration, New: after.Integration})
	r.differ(Change{Kind: IntegrationRenamed, Impact: Minor, Message: "has another name", Old: before.Name, New: after.Name})
	if before.Types != after.Types {
		r.add(Change{Kind: DetailChanged, Impact: Minor, Field: "types", Message: "changed"})
	}
	a, b := *before, *after
	for _, s := range []*Set{&a, &b} {
		s.FormatVersion, s.Integration, s.Name, s.Types, s.Described, s.Tools, s.Warnings = 0, "", "", "", nil, nil, nil
		s.Audience = "" // it moves only with the tools' own address
		connection := *cmp.Or(s.Connection, &Connection{})
		connection.Holder = cmp.Or(connection.Holder, "team")
		s.Connection = &connection
	}
	if a.Connection.OAuth2 == nil && b.Connection.OAuth2 == nil { // there is no token to send
		a.TokenOrigin, b.TokenOrigin = "", ""
	}
	return compareJSON(&a, &b, func(path []string, was, is jsontext.Value) {
		c := Change{Kind: ConnectionChanged, Impact: Sensitive, Field: strings.Join(path, "."), Message: "changed"}
		c.show(was, is)
		r.add(c)
	})
}

// compareJSON calls found for each deepest member in which two values' JSON forms differ.
func compareJSON[T any](a, b T, found func(path []string, was, is jsontext.Value)) error {
	was, errA := json.Marshal(a, canonical)
	is, errB := json.Marshal(b, canonical)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	var descend func(path []string, was, is jsontext.Value)
	descend = func(path []string, was, is jsontext.Value) {
		if bytes.Equal(was, is) {
			return
		}
		// These maps are left out when empty, and their keys say more than they do.
		if len(path) > 0 && slices.Contains([]string{"pinned", "headers"}, path[len(path)-1]) {
			was, is = jsontext.Value(cmp.Or(string(was), "{}")), jsontext.Value(cmp.Or(string(is), "{}"))
		}
		var old, now map[string]jsontext.Value
		if was.Kind() != '{' || is.Kind() != '{' || json.Unmarshal(was, &old, canonical) != nil || json.Unmarshal(is, &now, canonical) != nil {
			found(path, was, is)
			return
		}
		keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			descend(append(path, key), old[key], now[key])
		}
	}
	descend(nil, was, is)
	return nil
}
