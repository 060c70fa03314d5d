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
			d.Parts = append(d.Parts, rules.judgeScript(subject, at, from, r.Harness == ClaudeCode)...)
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

// A fit is how closely a pattern must match.
type fit int

const (
	// plainly is as the pattern is written. Nothing else can make an exception to a bare rule.
	plainly fit = iota
	// inEffect looks through wrappers and letter case.
	inEffect
	// possibly takes whatever is not yet known to match.
	possibly
)

// judge applies the strictest pattern that plainly matches, or else the bare rule. A looser fit only tightens that.
func (s *ruleSet) judge(subject string, matches func(rule, fit) bool) Part {
	deciding, doubt := s.bare, false
	for how := plainly; how <= possibly; how++ {
		for _, r := range s.patterns {
			if (how == plainly && deciding.bare() || r.verdict.exceeds(deciding.verdict)) && matches(r, how) {
				deciding, doubt = r, how == possibly
			}
		}
	}
	return Part{deciding.kind, subject, deciding.verdict, deciding.text, doubt}
}

// judgePath judges a file. A search reads what lies beneath it too, but for the files
// that the harness leaves out: those denied by a pattern that it can be given.
func (s *ruleSet) judgePath(subject, name string, at Place, search bool) Part {
	return s.judge(subject, func(r rule, how fit) bool {
		return (how != possibly || search && (r.verdict == Ask || r.path.climbs())) && r.path.matches(name, at, how)
	})
}

// judgeScript judges each action. With shown, that includes the files which cat and its like
// are given: Claude Code takes those as reads, and its hook must not answer such a prompt with an allow.
func (rules policy) judgeScript(text string, at Place, from string, shown bool) []Part {
	var parts []Part
	var commands []action
	for _, a := range readScript(text).actions {
		var part Part
		if a.kind == Execute {
			commands = append(commands, a)
			part = rules[Execute].judge(a.written, func(r rule, how fit) bool { return r.endsIn(commands, how) })
		} else {
			part = rules[a.kind].judgeFile(a, at, from)
		}
		byPattern := part.Verdict != Allow && part.Rule != rules[a.kind].bare.text
		if !a.carrier && !a.shown || byPattern && (a.carrier || shown && !part.Doubt) {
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
func (r rule) endsIn(commands []action, how fit) bool {
	steps := len(r.command.steps)
	if len(commands) < steps || steps > 1 && how == plainly {
		return false
	}
	for step, a := range commands[len(commands)-steps:] {
		if !slices.ContainsFunc(a.forms, func(f form) bool {
			if r.command.redirects {
				f.word = word{f.text + a.redirections.text, f.shape + a.redirections.shape}
			}
			return (f.grants || how != plainly) && r.command.matches(step, f, how)
		}) {
			return false
		}
	}
	return true
}

// judgeFile judges a script's file in each folder that the script may have reached, since a cd can fail.
func (s *ruleSet) judgeFile(a action, at Place, from string) Part {
	if path.IsAbs(a.file.shape) || strings.HasPrefix(a.file.shape, "~/") {
		a.moves = nil
	}
	const mostMoves = 3 // each doubles the folders
	if !a.file.known() || len(a.moves) > mostMoves || slices.ContainsFunc(a.moves, func(w word) bool { return !w.known() }) {
		return s.judge(a.written, func(r rule, how fit) bool {
			return how == possibly || how == inEffect && r.path.matches(at.resolve(a.file.text, from), at, how)
		})
	}
	folders := []string{from}
	for _, move := range a.moves {
		for _, folder := range folders {
			folders = append(folders, at.resolve(move.text, folder))
		}
	}
	var strictest Part
	for _, folder := range folders {
		part := s.judgePath(a.written, at.resolve(a.file.text, folder), at, false)
		if part.Verdict.exceeds(strictest.Verdict) || part.Verdict == strictest.Verdict && strictest.Rule == s.bare.text {
			strictest = part
		}
	}
	return strictest
}
