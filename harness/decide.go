package harness

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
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

// Deciding returns the first part that has the decision's verdict, preferring one that a rule decided.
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
func (d Decision) Reason() string { return d.Deciding().reason() }

func (p Part) reason() string {
	if p.Rule == "" {
		return "No rule of the profile applies."
	}
	verbs := map[Verdict]string{Allow: "allows", Ask: "asks before", Deny: "denies"}
	clause := fmt.Sprintf("The profile %s %s", verbs[p.Verdict], p.Rule)
	if p.Doubt {
		return clause + ", which this may come to: not all of it is known before it runs."
	}
	return clause + "."
}

// Decide judges a command line, for [Execute], or else a path. What cannot be
// known or parsed gets the verdict of the strictest rule that it could match.
func (p *Profile) Decide(kind Kind, subject string, at Place) Decision {
	request := &Request{Kind: kind, Subjects: []string{subject}}
	return p.Permissions.policy().decide(request, at)
}

func (rules policy) decide(r *Request, at Place) Decision {
	at = at.normalized()
	from := at.resolve(r.Dir, at.Dir)
	set := rules[r.Kind]
	// Claude Code takes the files that cat and its like are given as reads,
	// and the hook must not answer its prompt for one with an allow.
	judgeArguments := r.Harness == ClaudeCode

	d := Decision{Verdict: Allow}
	for _, subject := range r.Subjects {
		switch {
		case set == nil:
			d.Parts = append(d.Parts, Part{Kind: r.Kind, Subject: subject, Verdict: Allow})
		case r.Kind == Execute:
			d.Parts = append(d.Parts, rules.judgeCommandLine(subject, at, from, judgeArguments)...)
		default:
			d.Parts = append(d.Parts, set.judgePath(subject, at.resolve(subject, from), at, r.searchesContent))
		}
	}
	for _, part := range d.Parts {
		if part.Verdict.stricterThan(d.Verdict) {
			d.Verdict = part.Verdict
		}
	}
	return d
}

// A matchMode says how closely a pattern must match.
type matchMode int

const (
	// matchExact takes the pattern as it is written. No other mode can make an exception to a bare rule.
	matchExact matchMode = iota
	// matchLoose looks through wrappers, and ignores letter case.
	matchLoose
	// matchPossible takes whatever is not yet known to match.
	matchPossible
)

// fold returns a path in lowercase and with its accents composed, if the mode ignores letter case.
// A file system that ignores the one, as macOS's does, ignores the other too.
func (m matchMode) fold(name string) string {
	if m == matchExact {
		return name
	}
	return norm.NFC.String(strings.ToLower(name))
}

// judge applies the strictest pattern that matches exactly, or else the bare rule.
// A pattern that matches only in another mode can make that verdict stricter, and never looser.
func (s *ruleSet) judge(subject string, matches func(rule, matchMode) bool) Part {
	deciding := s.bare
	doubt := false
	for _, mode := range []matchMode{matchExact, matchLoose, matchPossible} {
		for _, r := range s.patterns {
			replacesBare := mode == matchExact && deciding.bare()
			outranks := replacesBare || r.verdict.stricterThan(deciding.verdict)
			if outranks && matches(r, mode) {
				deciding = r
				doubt = mode == matchPossible
			}
		}
	}
	return Part{Kind: deciding.kind, Subject: subject, Verdict: deciding.verdict, Rule: deciding.text, Doubt: doubt}
}

// judgePath judges the file at an absolute path. A search of a folder also reads the files beneath it.
func (s *ruleSet) judgePath(subject, name string, at Place, searchesContent bool) Part {
	return s.judge(subject, func(r rule, mode matchMode) bool {
		if mode == matchPossible {
			// The harness itself leaves denied files out of a search, if it can be given their pattern.
			searchReaches := r.verdict == Ask || r.path.startsAbove()
			if !searchesContent || !searchReaches {
				return false
			}
		}
		return r.path.matches(name, at, mode)
	})
}

// judgeCommandLine judges each action of a command line that starts in the folder from.
// With judgeArguments, that includes the files that programs such as cat are given.
func (rules policy) judgeCommandLine(text string, at Place, from string, judgeArguments bool) []Part {
	var parts []Part
	var commands []action
	for _, a := range actionsOf(Execute, text) {
		set := rules[a.kind]
		var part Part
		if a.kind == Execute {
			commands = append(commands, a)
			part = set.judge(a.written, func(r rule, mode matchMode) bool { return r.matchesLast(commands, mode) })
		} else {
			part = set.judgeFileAction(a, at, from)
		}

		// A launcher or an argument counts only when a pattern asks or denies it.
		restrictedByPattern := part.Verdict != Allow && part.Rule != set.bare.text
		counts := true
		if a.launcher {
			counts = restrictedByPattern
		} else if a.fromArgument {
			counts = judgeArguments && restrictedByPattern && !part.Doubt
		}
		if counts {
			parts = append(parts, part)
		}
	}
	// Even a line with no command starts a shell, so the bare rule applies to it.
	if parts == nil || commands == nil {
		bare := rules[Execute].bare
		parts = append(parts, Part{Kind: Execute, Subject: text, Verdict: bare.verdict, Rule: bare.text})
	}
	return parts
}

// matchesLast reports whether the rule matches the last of the commands. A compound
// pattern needs those before it to match too, and can only ask or deny.
func (r rule) matchesLast(commands []action, mode matchMode) bool {
	steps := len(r.command.steps)
	if len(commands) < steps || r.command.compound() && mode == matchExact {
		return false
	}
	for step, command := range commands[len(commands)-steps:] {
		if !r.command.matchesAnyForm(step, command, mode) {
			return false
		}
	}
	return true
}

func (p *commandPattern) matchesAnyForm(step int, command action, mode matchMode) bool {
	for _, f := range command.forms {
		if mode == matchExact && !f.allowable {
			continue
		}
		words := f.word
		if p.hasRedirections {
			words.text += command.redirections.text
			words.value += command.redirections.value
		}
		if p.matches(step, words, mode) {
			return true
		}
	}
	return false
}

// judgeFileAction judges a command line's file in each folder that the line may have reached.
func (s *ruleSet) judgeFileAction(a action, at Place, from string) Part {
	cdTargets := a.cdTargets
	if path.IsAbs(a.file.value) || strings.HasPrefix(a.file.value, "~/") {
		cdTargets = nil
	}
	folders, foldersKnown := possibleFolders(cdTargets, at, from)
	if !a.file.known() || !foldersKnown {
		// The file may be any file, though a rule that matches its name as written leaves no doubt.
		name := at.resolve(a.file.text, from)
		return s.judge(a.written, func(r rule, mode matchMode) bool {
			return mode == matchPossible || mode == matchLoose && r.path.matches(name, at, mode)
		})
	}

	var strictest Part
	for _, folder := range folders {
		part := s.judgePath(a.written, at.resolve(a.file.text, folder), at, false)
		tiesWithBare := part.Verdict == strictest.Verdict && strictest.Rule == s.bare.text
		if part.Verdict.stricterThan(strictest.Verdict) || tiesWithBare {
			strictest = part
		}
	}
	return strictest
}

// maxCdTargets is the number of cd commands that are followed. Each doubles the number of folders.
const maxCdTargets = 3

// possibleFolders returns each folder that a shell may be in after some cd commands, since any of them can fail.
func possibleFolders(cdTargets []word, at Place, from string) (folders []string, known bool) {
	if len(cdTargets) > maxCdTargets {
		return nil, false
	}
	folders = []string{from}
	for _, target := range cdTargets {
		if !target.known() {
			return nil, false
		}
		for _, folder := range slices.Clone(folders) {
			folders = append(folders, at.resolve(target.text, folder))
		}
	}
	return folders, true
}
