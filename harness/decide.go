package harness

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Decision is what a profile says of one request: the strictest of its parts' verdicts.
type Decision struct {
	Verdict Verdict `json:"decision"`
	Parts   []Part  `json:"parts"`
}

// Part is one path, or one command or redirection of a command line.
type Part struct {
	Kind    Kind    `json:"kind"`
	Subject string  `json:"subject"`
	Verdict Verdict `json:"decision"`
	// Rule is the rule that decided, as it was written. It is empty when none applies.
	Rule string `json:"rule,omitempty"`
	// Doubt says that the rule only may match, since the subject is not known until it runs.
	Doubt bool `json:"doubt,omitempty"`
}

// Deciding returns the first part that has the decision's verdict, by a rule if any has.
func (d Decision) Deciding() Part {
	deciding := Part{Verdict: d.Verdict}
	for _, part := range slices.Backward(d.Parts) {
		if part.Verdict == d.Verdict && (part.Rule != "" || deciding.Rule == "") {
			deciding = part
		}
	}
	return deciding
}

// Reason says why, in one sentence for a person or an agent.
func (d Decision) Reason() string {
	part := d.Deciding()
	does := map[Verdict]string{Allow: "allows", Ask: "asks before", Deny: "denies"}[part.Verdict]
	switch {
	case part.Rule == "":
		return "No rule of the profile applies."
	case part.Doubt:
		return fmt.Sprintf("The profile %s %s, which this may come to: not all of it is known before it runs.", does, part.Rule)
	}
	return fmt.Sprintf("The profile %s %s.", does, part.Rule)
}

// Decide judges a command line, for [Execute], or else a path. What cannot be
// known or parsed gets the verdict of the strictest rule that it could match.
func (p *Profile) Decide(kind Kind, subject string, at Place) Decision {
	return p.Permissions.policy().decide(&Request{Kind: kind, Subjects: []string{subject}}, at)
}

func (rules policy) decide(r *Request, at Place) Decision {
	at = at.orNowhere()
	from := at.resolve(r.Dir, at.Dir)
	d := Decision{Verdict: Allow}
	for _, subject := range r.Subjects {
		switch set := rules[r.Kind]; {
		case set == nil:
			d.Parts = append(d.Parts, Part{Kind: r.Kind, Subject: subject, Verdict: Allow})
		case r.Kind == Execute:
			actions := readScript(subject).actions
			d.Parts = append(d.Parts, rules.judgeScript(subject, actions, at, from)...)
			if r.Harness == ClaudeCode {
				d.Parts = append(d.Parts, rules[Read].judgeShown(actions, at, from)...)
			}
		default:
			d.Parts = append(d.Parts, set.judgePath(subject, at.resolve(subject, from), at, r.search))
		}
	}
	for _, part := range d.Parts {
		if part.Verdict.exceeds(d.Verdict) {
			d.Verdict = part.Verdict
		}
	}
	return d
}

// judge applies the strictest pattern that surely matches, or else the bare rule,
// unless a stricter pattern may match.
func (s *ruleSet) judge(subject string, surely, maybe func(rule) bool) Part {
	deciding, doubt := s.bare, false
	for _, r := range s.patterns {
		if (deciding.bare() || r.verdict.exceeds(deciding.verdict)) && surely(r) {
			deciding = r
		}
	}
	for _, r := range s.patterns {
		if r.verdict.exceeds(deciding.verdict) && maybe(r) {
			deciding, doubt = r, true
		}
	}
	return Part{deciding.kind, subject, deciding.verdict, deciding.text, doubt}
}

// judgePath judges a file. A search reads what lies beneath it too, but for the
// denied files, which the harness leaves out.
func (s *ruleSet) judgePath(subject, name string, at Place, search bool) Part {
	return s.judge(subject, func(r rule) bool {
		if r.strict() {
			return r.path.matches(name, at, anyCase)
		}
		return r.path.matches(name, at, exactly)
	}, func(r rule) bool { return search && r.verdict == Ask && r.path.matches(name, at, beneath) })
}

func (rules policy) judgeScript(text string, actions []action, at Place, from string) []Part {
	var parts []Part
	var commands []action
	for _, a := range actions {
		if a.kind != Execute {
			parts = append(parts, rules[a.kind].judgeRedirection(a, at, from))
			continue
		}
		commands = append(commands, a)
		part := rules[Execute].judge(a.written,
			func(r rule) bool { return r.endsIn(commands, false) }, func(r rule) bool { return r.endsIn(commands, true) })
		if !a.carrier || part.Verdict != Allow && part.Rule != rules[Execute].bare.text {
			parts = append(parts, part)
		}
	}
	if parts == nil || commands == nil { // a shell still runs
		bare := rules[Execute].bare
		parts = append(parts, Part{Kind: Execute, Subject: text, Verdict: bare.verdict, Rule: bare.text})
	}
	return parts
}

// endsIn reports whether the rule matches the last of the commands. A compound
// pattern needs those before it to match too, and can only ask or deny.
func (r rule) endsIn(commands []action, guess bool) bool {
	steps := len(r.command.steps)
	if len(commands) < steps || steps > 1 && !r.strict() {
		return false
	}
	for step, a := range commands[len(commands)-steps:] {
		if !slices.ContainsFunc(a.forms, func(f form) bool {
			return (r.strict() || f.grants) && r.command.matches(step, f, r.strict()) || guess && r.command.mayMatch(step, f)
		}) {
			return false
		}
	}
	return true
}

// judgeRedirection judges a file in each folder that the script may have reached, since a cd can fail.
func (s *ruleSet) judgeRedirection(a action, at Place, from string) Part {
	if path.IsAbs(a.file.shape) || strings.HasPrefix(a.file.shape, "~/") {
		a.moves = nil
	}
	const mostMoves = 3 // each doubles the folders
	if !a.file.known() || len(a.moves) > mostMoves || slices.ContainsFunc(a.moves, func(w word) bool { return !w.known() }) {
		return s.judge(a.written, func(rule) bool { return false }, func(rule) bool { return true })
	}
	folders := []string{from}
	for _, move := range a.moves {
		for _, folder := range folders {
			folders = append(folders, at.resolve(move.text, folder))
		}
	}
	var strictest Part
	for _, folder := range folders {
		if part := s.judgePath(a.written, at.resolve(a.file.text, folder), at, false); part.Verdict.exceeds(strictest.Verdict) {
			strictest = part
		}
	}
	return strictest
}

// judgeShown judges the files that cat and its like are plainly given, where a pattern asks or
// denies. Claude Code takes those as reads, and its hook must not answer such a prompt with an allow.
func (s *ruleSet) judgeShown(actions []action, at Place, from string) []Part {
	viewers := strings.Fields("cat tac nl head tail less more cut sort uniq sed awk grep rg diff base64 od xxd hexdump strings jq")
	var parts []Part
	for _, a := range actions {
		if a.kind != Execute {
			continue
		}
		words := strings.Split(a.forms[len(a.forms)-1].text, gap)
		if !slices.Contains(viewers, words[0]) {
			continue
		}
		for _, name := range words[1:] {
			if part := s.judgePath(name, at.resolve(name, from), at, false); part.Verdict != Allow && part.Rule != s.bare.text {
				parts = append(parts, part)
			}
		}
	}
	return parts
}
