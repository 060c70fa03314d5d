package harness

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

// A ruling is what a harness's own rules and settings say of a request, before any hook.
type ruling struct {
	verdict Verdict
	// because names the entry or the setting that decides.
	because string
}

// Explain renders the profile, and judges a command line or a path by each harness's
// rendered rules and hook. It does not see settings that a user or a repository adds.
func (p *Profile) Explain(kind Kind, subject string, at Place, opts Options) (*Explanation, error) {
	kind, err := ParseKind(string(kind))
	if err != nil {
		return nil, err
	}
	r, err := p.render(opts)
	if err != nil {
		return nil, err
	}
	at = at.normalized()
	explanation := &Explanation{Decision: p.Decide(kind, subject, at)}
	for _, h := range Names() {
		explanation.Harnesses = append(explanation.Harnesses, r.outcome(h, kind, subject, at))
	}
	return explanation, nil
}

func (r *renderer) outcome(h Name, kind Kind, subject string, at Place) Outcome {
	var own ruling
	if h == Codex {
		own = r.codexRuling(kind, subject, at)
	} else {
		own = listRuling(h, listsIn(r.settings[h]), kind, subject, at)
	}
	if h == Codex && own.verdict == Ask && r.settings[h]["approval_policy"] == "never" {
		return Outcome{Harness: h, Verdict: Deny, Because: own.because + ", under approval_policy = never"}
	}

	outcome := Outcome{Harness: h, Verdict: own.verdict, Because: own.because}
	// Cursor has no hook. Codex reads files only through commands, so its hook sees no read.
	hookSees := h == ClaudeCode || h == Codex && kind != Read
	if r.hasHook() && hookSees && own.verdict != Deny {
		request := &Request{
			Harness:  h,
			Tool:     claudePatternTool(kind),
			Kind:     kind,
			Subjects: []string{subject},
			event:    permissionRequest,
		}
		outcome.applyHook(r.profile.Answer(request, at))
	}
	return outcome
}

// applyHook changes the outcome to what the hook's reply makes of it.
func (o *Outcome) applyHook(reply Reply) {
	verdict := Allow
	switch {
	case reply.Denied:
		verdict = Deny
	case reply.Waits:
		verdict = Ask
	case reply.Output == nil:
		return
	}
	if o.Verdict != verdict {
		o.Because = "the permission hook; without it, " + string(o.Verdict) + " by " + o.Because
		o.Verdict = verdict
	}
	o.Inbox = verdict == Ask
}

// listRuling judges each action by the lists of Claude Code or Cursor, and returns the strictest ruling.
func listRuling(h Name, lists ruleLists, kind Kind, subject string, at Place) ruling {
	match := claudeMatch
	if h == Cursor {
		match = cursorMatch
	}
	var strictest ruling
	for _, a := range actionsOf(kind, subject) {
		// Neither harness sees what a program does with its arguments, and Cursor does not see redirections.
		if a.indirect || a.fromArgument || h == Cursor && a.kind != kind {
			continue
		}
		found, matched := match(lists, a, at)
		claudeAllowsEdit := h == ClaudeCode && found.verdict == Allow && a.kind == Edit
		switch {
		case !matched && a.kind == Read:
			found = ruling{verdict: Allow, because: "having no entry for it"}
		case !matched:
			found = ruling{verdict: Ask, because: "having no entry for it"}
		case claudeAllowsEdit && harnessProtects(h, at.resolve(a.file.text, at.Dir), at):
			found = ruling{verdict: Ask, because: "its own guard on that path"}
		}
		if found.verdict.stricterThan(strictest.verdict) {
			strictest = found
		}
	}
	if strictest.verdict == "" {
		return ruling{verdict: Allow, because: "having nothing to run"}
	}
	return strictest
}

// codexRuling judges a request by Codex's settings, its command rules and its sandbox.
func (r *renderer) codexRuling(kind Kind, subject string, at Place) ruling {
	config := r.settings[Codex]
	if kind != Edit && lookUp(config, "features", "shell_tool") == false {
		return ruling{verdict: Deny, because: "features.shell_tool = false"}
	}
	strictest := ruling{verdict: Allow, because: "its sandbox, in which it runs"}
	if kind == Execute {
		if found, matched := codexMatch(prefixRules(r.rules[Execute]), subject); matched {
			strictest = found
		}
	}
	if config["sandbox_mode"] == "danger-full-access" && strictest.verdict == Allow {
		return ruling{verdict: Allow, because: "sandbox_mode = danger-full-access"}
	}

	box := r.effectiveSandbox()
	for _, a := range actionsOf(kind, subject) {
		if a.kind == Execute || a.fromArgument {
			continue
		}
		access, setting := box.accessTo(at.resolve(a.file.text, at.Dir), at)
		found := ruling{verdict: Allow, because: "its sandbox: " + setting}
		if access == accessDeny {
			found.verdict = Deny
		} else if access == accessRead && a.kind == Edit {
			found.verdict = Ask
		}
		if kind != Execute || found.verdict.stricterThan(strictest.verdict) {
			strictest = found
		}
	}
	return strictest
}
