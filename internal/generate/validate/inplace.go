package validate

import "github.com/spotlight-tools/spotlight/diagnostic"

// checkInPlace applies the keywords that hold other schemas to the same value.
func (v *visit) checkInPlace() {
	for _, target := range v.rule.refs {
		if !v.settled() && !v.follow(target) {
			v.failed = true
		}
	}
	if v.rule.not != nil && !v.settled() && v.check(v.rule.not, v.value, nil, nil) && v.fail() {
		v.addProblem(diagnostic.Conflict, "not failed")
	}
	for _, part := range v.rule.allOf {
		if v.settled() {
			return
		}
		v.require(part)
	}
	if v.rule.anyOf != nil && !v.settled() {
		v.checkAnyOf()
	}
	if v.rule.oneOf != nil && !v.settled() {
		v.checkOneOf()
	}
	if v.rule.condition != nil && !v.settled() {
		if v.try(v.rule.condition) {
			v.require(v.rule.then)
		} else {
			v.require(v.rule.otherwise)
		}
	}
}

// require applies another rule, if there is one, whose problems are the value's.
func (v *visit) require(other *rule) {
	if other != nil && !v.check(other, v.value, v.found, v.evaluated) {
		v.failed = true
	}
}

// try asks only whether the value fits another rule.
func (v *visit) try(other *rule) bool { return v.check(other, v.value, nil, v.evaluated) }

func (v *visit) checkAnyOf() {
	matched := false
	for _, branch := range v.rule.anyOf {
		matched = v.try(branch) || matched
		// What is evaluated depends on every branch that fits.
		if matched && v.evaluated == nil || v.stopped != nil {
			return
		}
	}
	if !matched && v.failAt(0) {
		v.explainAnyOf()
	}
}

func (v *visit) checkOneOf() {
	const none = -1
	matched := none
	for i, branch := range v.rule.oneOf {
		if !v.try(branch) {
			continue
		}
		if matched != none {
			if v.fail() {
				v.addProblem(diagnostic.Conflict, "valid against schemas at indexes %d and %d", matched, i)
			}
			return
		}
		matched = i
	}
	if matched == none && v.failAt(0) {
		for _, branch := range v.rule.oneOf {
			v.require(branch)
		}
	}
}

// follow applies the target of a reference, and does so once for each value if that is costly.
func (v *visit) follow(target *rule) bool {
	if v.evaluated != nil { // A verdict does not say what was evaluated.
		return v.check(target, v.value, v.found, v.evaluated)
	}
	key := application{rule: target, value: v.value.Ordinal()}
	fits := v.verdicts.recall(&v.meter, key, func() bool { return v.check(target, v.value, nil, nil) })
	if !fits && v.failAt(0) {
		v.merge(v.found, v.explanation(key))
	}
	return fits
}

func (v *visit) explanation(key application) *findings {
	if known := v.explained[key]; known != nil {
		return known
	}
	found := &findings{}
	v.check(key.rule, v.value, found, nil)
	if v.explained == nil {
		v.explained = map[application]*findings{}
	}
	v.explained[key] = found
	v.spend(worthKeeping)
	return found
}
