package harness

import (
	"slices"
)

// Explanation sets what a profile decides beside what each harness will do.
type Explanation struct {
	Decision
	Harnesses []Outcome `json:"harnesses"`
}

// Outcome is what one harness will do with a request.
type Outcome struct {
	Harness Name    `json:"harness"`
	Verdict Verdict `json:"decision"`
	// Inbox says that an ask goes to the inbox, and not to the harness's own prompt.
	Inbox bool `json:"inbox,omitempty"`
	// Because names the rendered rule, the setting or the hook that decides.
	Because string `json:"because"`
}

// Explain renders the profile, and judges a command line or a path by each harness's
// rendered rules and hook. Settings that a user or a repository adds are beyond its sight.
func (p *Profile) Explain(kind Kind, subject string, at Place, opts Options) (*Explanation, error) {
	if _, err := ParseKind(string(kind)); err != nil {
		return nil, err
	}
	r, err := p.render(opts)
	if err != nil {
		return nil, err
	}
	at = at.orNowhere()
	e := &Explanation{Decision: p.Decide(kind, subject, at)}
	for _, h := range []Name{ClaudeCode, Codex, Cursor} {
		var own match
		if h == Codex {
			own = r.codexOutcome(kind, subject, at)
		} else {
			own = listOutcome(h, listsIn(r.final[h]), kind, subject, at)
		}
		outcome := Outcome{Harness: h, Verdict: own.verdict, Because: own.entry}
		// Codex reads files only through commands, so its hook sees no read.
		if r.hooked() && own.verdict != Deny && (h == ClaudeCode || h == Codex && kind != Read) {
			request := &Request{Harness: h, Tool: claudeTools(kind)[0], Kind: kind, Subjects: []string{subject}, event: permissionRequest}
			outcome.afterHook(p.Answer(request, at))
		}
		if h == Codex && own.verdict == Ask && r.final[h]["approval_policy"] == "never" {
			outcome = Outcome{Harness: h, Verdict: Deny, Because: own.entry + ", under approval_policy = never"}
		}
		e.Harnesses = append(e.Harnesses, outcome)
	}
	return e, nil
}

func (o *Outcome) afterHook(reply Reply) {
	profile := Allow
	switch {
	case reply.Denied:
		profile = Deny
	case reply.Waits:
		profile = Ask
	case reply.Output == nil:
		return
	}
	if o.Verdict != profile {
		o.Verdict, o.Because = profile, "the permission hook; without it, "+string(o.Verdict)+" by "+o.Because
	}
	o.Inbox = profile == Ask
}

// listOutcome judges each part by the lists of Claude Code or Cursor, and takes the strictest.
func listOutcome(h Name, lists ruleLists, kind Kind, subject string, at Place) match {
	judge := map[Name]func(ruleLists, Kind, action, Place) (match, bool){ClaudeCode: claudeMatch, Cursor: cursorMatch}[h]
	var strictest match
	for _, a := range actionsOf(kind, subject) {
		if a.given || a.shown || h == Cursor && a.kind != kind {
			continue
		}
		m, matched := judge(lists, a.kind, a, at)
		switch {
		case !matched && a.kind == Read:
			m = match{Allow, "having no entry for it"}
		case !matched:
			m = match{Ask, "having no entry for it"}
		case h == ClaudeCode && m.verdict == Allow && a.kind == Edit && guarded(h, at.resolve(a.file.text, at.Dir), at):
			m = match{Ask, "its own guard on that path"}
		}
		if m.verdict.exceeds(strictest.verdict) {
			strictest = m
		}
	}
	if strictest.verdict == "" {
		return match{Allow, "having nothing to run"}
	}
	return strictest
}

func (r *renderer) codexOutcome(kind Kind, subject string, at Place) match {
	config, box := r.final[Codex], r.codexBox()
	if kind != Edit && lookUp(config, "features", "shell_tool") == false {
		return match{Deny, "features.shell_tool = false"}
	}
	strictest := match{Allow, "its sandbox, in which it runs"}
	if m, matched := codexMatch(prefixRules(r.rules[Execute]), subject); matched && kind == Execute {
		strictest = m
	}
	if config["sandbox_mode"] == "danger-full-access" && strictest.verdict == Allow {
		return match{Allow, "sandbox_mode = danger-full-access"}
	}
	files := slices.DeleteFunc(actionsOf(kind, subject), func(a action) bool { return a.kind == Execute || a.shown })
	for _, a := range files {
		access, entry := box.access(at.resolve(a.file.text, at.Dir), at)
		m := match{Allow, "its sandbox: " + entry}
		if access == "deny" {
			m.verdict = Deny
		} else if access == "read" && a.kind == Edit {
			m.verdict = Ask
		}
		if m.verdict.exceeds(strictest.verdict) || kind != Execute {
			strictest = m
		}
	}
	return strictest
}
