package validate

import (
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// descend applies a rule to a member or an item.
func (v *visit) descend(inner *rule, value document.Node, at segment) {
	if v.found != nil {
		v.path = append(v.path, at)
	}
	if !v.check(inner, value, v.found, nil) {
		v.failed = true
	}
	if v.found != nil {
		v.path = v.path[:len(v.path)-1]
	}
}

func (v *visit) mark(position int) {
	if v.evaluated != nil {
		v.evaluated[position] = true
	}
}

// A lookup is one search for a member. Alternatives ask for the same tag one after another.
type lookup struct {
	object document.Node
	name   string
	member document.Node
}

// member is Get, with its work counted.
func (v *visit) member(name string) document.Node {
	v.spend(1)
	if v.lastLookup.object == v.value && v.lastLookup.name == name {
		return v.lastLookup.member
	}
	v.lastLookup = lookup{object: v.value, name: name}
	for key, member := range v.value.Written() {
		if !v.spendOn(key) {
			break
		}
		if key == name {
			v.lastLookup.member = member
			break
		}
	}
	return v.lastLookup.member
}

func (v *visit) checkObject() {
	if v.found == nil && v.hasWrongTag() {
		v.failed = true
		return
	}
	s := v.rule.source
	if s.MinProperties >= 0 || s.MaxProperties >= 0 {
		v.checkCount(v.length(v.value), s.MinProperties, s.MaxProperties,
			"minimum %d properties allowed, but found %d properties",
			"maximum %d properties allowed, but found %d properties")
	}
	if v.rule.named != nil || v.rule.patterned != nil || v.rule.additional != nil || v.rule.propertyNames != nil {
		v.checkMembers()
	}
	for _, d := range v.rule.dependents {
		if v.settled() {
			return
		}
		v.checkDependent(d)
	}
}

// hasWrongTag rules most of a union's alternatives out before their other properties are read.
func (v *visit) hasWrongTag() bool {
	for _, t := range v.rule.tags {
		member := v.member(t.name)
		if member.Kind() != document.Missing && !v.isAmong(member, t.value) {
			return true
		}
	}
	return false
}

// checkMembers goes by the value's members, so that a schema of many properties costs no more than one of few.
func (v *visit) checkMembers() {
	var unknown []string
	required := 0
	position := 0
	for key, member := range v.value.Written() {
		if !v.spendOn(key) || v.settled() {
			return
		}
		named := v.rule.named[key]
		if named.required {
			required++
		}
		switch covered := v.checkMember(key, member, named.rule); {
		case covered:
			v.mark(position)
		case v.rule.closed && v.found != nil:
			unknown = append(unknown, key)
		case v.rule.additional != nil:
			v.descend(v.rule.additional, member, segment{key: key, index: isKey})
			v.mark(position)
		}
		position++
	}
	if required < len(v.rule.source.Required) && v.fail() {
		v.addProblem(diagnostic.Missing, "missing properties: %s", quotedNames(v.missing()))
	}
	if unknown != nil && v.fail() {
		v.addProblem(diagnostic.UnknownKey, "additionalProperties %s not allowed", quotedNames(unknown))
	}
}

// checkMember reports whether properties or patternProperties covers the member.
func (v *visit) checkMember(key string, member document.Node, named *rule) (covered bool) {
	at := segment{key: key, index: isKey}
	if v.rule.propertyNames != nil {
		v.descend(v.rule.propertyNames, member.KeyNode(), at)
	}
	if named != nil {
		v.descend(named, member, at)
		covered = true
	}
	for _, p := range v.rule.patterned {
		if !v.settled() && v.matches(p.pattern, key) {
			v.descend(p.rule, member, at)
			covered = true
		}
	}
	return covered
}

func (v *visit) missing() []string {
	given := map[string]bool{}
	for key := range v.value.Written() {
		if v.rule.named[key].required {
			given[key] = true
		}
	}
	v.spend(len(v.rule.source.Required))
	var names []string
	for _, name := range v.rule.source.Required {
		if !given[name] {
			names = append(names, name)
		}
	}
	return names
}

func (v *visit) checkDependent(d dependent) {
	if v.member(d.name).Kind() == document.Missing {
		return
	}
	for _, name := range d.required {
		if v.member(name).Kind() == document.Missing && v.fail() {
			v.addProblem(diagnostic.Missing, "property %s is required, if %s property exists",
				quote(ClipName(name)), quote(ClipName(d.name)))
		}
	}
	v.require(d.rule)
}

func (v *visit) checkArray() {
	s := v.rule.source
	if s.MinItems >= 0 || s.MaxItems >= 0 {
		v.checkCount(v.length(v.value), s.MinItems, s.MaxItems,
			"minimum %d items required, but found %d items", "maximum %d items required, but found %d items")
	}
	v.checkItems()
	if s.UniqueItems && !v.settled() {
		earlier, later, found := v.firstRepeat(v.value)
		if found && v.fail() {
			v.addProblem(diagnostic.Invalid, "items at index %d and %d are equal", earlier, later)
		}
	}
	if v.rule.contains != nil && !v.settled() {
		v.checkContains()
	}
}

func (v *visit) checkItems() {
	position := 0
	for item := range v.value.Items() {
		inner := v.rule.items
		if position < len(v.rule.prefix) {
			inner = v.rule.prefix[position]
		}
		if inner == nil || v.settled() {
			return
		}
		v.descend(inner, item, segment{index: position})
		v.mark(position)
		position++
	}
}

func (v *visit) checkContains() {
	s := v.rule.source
	matched := 0
	position := 0
	for item := range v.value.Items() {
		if v.check(v.rule.contains, item, nil, nil) {
			matched++
			if s.ContainsEval {
				v.mark(position)
			}
		}
		position++
	}
	v.checkCount(matched, s.MinContains, s.MaxContains,
		"at least %d items must fit the schema under contains, but %d do",
		"at most %d items may fit the schema under contains, but %d do")
}

// unevaluatedRule returns the rule for the members or items that nothing else covers, if there is one.
func (v *visit) unevaluatedRule() *rule {
	switch v.value.Kind() {
	case document.Object:
		return v.rule.unevaluatedProperties
	case document.Array:
		return v.rule.unevaluatedItems
	}
	return nil
}

func (v *visit) checkUnevaluated(rest *rule) {
	position := 0
	apply := func(value document.Node, at segment) {
		if !v.evaluated[position] && !v.settled() {
			v.descend(rest, value, at)
		}
		v.mark(position)
		position++
	}
	for key, member := range v.value.Written() {
		v.spendOn(key)
		apply(member, segment{key: key, index: isKey})
	}
	for item := range v.value.Items() {
		apply(item, segment{index: position})
	}
}
