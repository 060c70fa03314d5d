package harness

import (
	"path"
	"slices"
	"strings"
)

// A sandbox is what Codex's commands and patches may do to files.
type sandbox struct {
	readOnly bool
	entries  []sandboxEntry
}

// A sandboxEntry gives a path another access than the rest have. The most specific wins.
type sandboxEntry struct {
	path   *pathPattern
	access string // deny, read or write
}

// sandboxPath reports whether Codex can name a pattern's paths. Only a deny may have wildcards.
func sandboxPath(p *pathPattern, access string) bool {
	_, literal := p.literal()
	return p.segments[0] != ".." && (literal || access == "deny")
}

func sandboxOf(rules policy) sandbox {
	reads, edits := rules[Read], rules[Edit]
	box := sandbox{readOnly: edits.bare.strict()}
	if reads.bare.strict() {
		box.readOnly = true
		box.entries = append(box.entries, sandboxEntry{&pathPattern{inDir, []string{"**"}}, "deny"})
	}
	for _, r := range reads.patterns {
		if r.strict() && sandboxPath(r.path, "deny") {
			box.entries = append(box.entries, sandboxEntry{r.path, "deny"})
		}
	}
	hidden := slices.Clone(box.entries)
	// A more specific entry must not open what a read rule has closed.
	opens := func(p *pathPattern) bool {
		return slices.ContainsFunc(hidden, func(e sandboxEntry) bool {
			name, literal := e.path.literal()
			nowhere := Place{}.orNowhere()
			return literal && e.path.matches(p.location(nowhere), nowhere, broadly) || name == "." && p.anchor == e.path.anchor
		})
	}
	for _, r := range edits.patterns {
		box.readOnly = box.readOnly || r.strict() && !sandboxPath(r.path, "read")
	}
	for _, r := range edits.patterns {
		switch {
		case !sandboxPath(r.path, "read") || opens(r.path):
		case r.strict() && !box.readOnly:
			box.entries = append(box.entries, sandboxEntry{r.path, "read"})
		case !r.strict() && box.readOnly && !slices.ContainsFunc(edits.patterns, func(o rule) bool { return o.strict() && !o.path.disjoint(r.path) }):
			box.entries = append(box.entries, sandboxEntry{r.path, "write"})
		}
	}
	return box
}

// location returns the path that a literal pattern names.
func (p *pathPattern) location(at Place) string {
	name, _ := p.literal()
	return path.Join(map[anchor]string{inDir: at.Dir, inHome: at.Home, inRoot: "/"}[p.anchor], name)
}

func (b sandbox) has(r rule) bool {
	return slices.ContainsFunc(b.entries, func(e sandboxEntry) bool { return e.path == r.path })
}

// keys spells an entry's path. A wildcard matches files only, so a second key covers folders.
func (e sandboxEntry) keys() []string {
	start := map[anchor]string{anyDepth: "**/", inHome: "~/", inRoot: "/"}[e.path.anchor]
	if name, literal := e.path.literal(); literal && e.path.anchor == inRoot {
		return []string{path.Join("/", name)}
	} else if literal {
		return []string{strings.TrimSuffix(start+name, "/.")}
	}
	glob := start + e.path.glob()
	return slices.Compact([]string{glob, strings.TrimSuffix(glob, "/**") + "/**"})
}

func (r *renderer) codexSandbox(config table) []pin {
	box := sandboxOf(r.rules)
	r.codexSandboxWarnings(box)
	mode, base := "workspace-write", ":workspace"
	if box.readOnly {
		mode, base = "read-only", ":read-only"
	}
	const because = "it would undo the sandbox that holds the read and edit rules"
	if len(box.entries) == 0 {
		if config["sandbox_mode"] = mode; !box.readOnly {
			return nil
		}
		return []pin{{path: "sandbox_mode", because: because}, {path: "default_permissions", because: because}}
	}
	files, inWorkspace := table{}, table{}
	for _, e := range box.entries {
		into := files
		if e.path.anchor == inDir || e.path.anchor == anyDepth {
			into, files[":workspace_roots"] = inWorkspace, inWorkspace
		}
		for _, key := range e.keys() {
			into[key] = e.access
		}
	}
	config["default_permissions"] = "spotlight"
	config["permissions"] = table{"spotlight": table{"extends": base, "filesystem": files}}
	var pins []pin
	for _, path := range []string{"sandbox_mode", "default_permissions", "permissions.spotlight.extends", "permissions.spotlight.filesystem"} {
		pins = append(pins, pin{path: path, because: because})
	}
	return pins
}

func (r *renderer) codexSandboxWarnings(box sandbox) {
	reads, edits := r.rules[Read], r.rules[Edit]
	for _, rule := range reads.all() {
		switch {
		case rule.bare() && rule.strict():
			r.warn(NotHeld, rule, "%s is held by Codex only in the working directory, where its sandbox denies every read and edit. It cannot be held elsewhere.")
		case !rule.strict() && reads.bare.strict():
			r.warn(Stricter, rule, "%s never applies in Codex's working directory, which its sandbox closes whole.")
		case !rule.strict():
		case !box.has(rule):
			r.warn(NotHeld, rule, "%s cannot be held at all: Codex's sandbox cannot name a path above its folder.")
		case rule.verdict == Ask:
			r.warn(Stricter, rule, "%s is denied by Codex's sandbox, which cannot ask about a path.")
		default:
			r.warn(Stricter, rule, "%s is held by Codex's sandbox, which also stops edits there. It uses Codex's permission profiles, which are in beta.")
		}
	}
	who := "Codex's own prompt, and not the inbox, can then let an edit through"
	if r.hooked() {
		who = "The permission hook judges each patch that Codex would prompt for, and a command that writes needs Codex's own prompt"
	}
	for _, rule := range edits.all() {
		switch {
		case !rule.strict() && edits.bare.strict() && !box.has(rule):
			r.warn(Stricter, rule, "%s cannot be opened in Codex's read-only sandbox. %s.", who)
		case !rule.strict():
		case !rule.bare() && !sandboxPath(rule.path, "read") && !edits.bare.strict():
			r.warn(Stricter, rule, "%s makes Codex's whole sandbox read-only, since it can protect only a named file or folder. %s.", who)
		case rule.verdict == Ask:
			r.warn(OwnPrompt, rule, "%s is read-only in Codex's sandbox. %s.", who)
		default:
			r.warn(NotHeld, rule, "%s is read-only in Codex's sandbox, and is not held once a person lets a command out of it at Codex's own prompt.")
		}
	}
}

// access returns what the sandbox lets Codex do to a file, and the setting that says so.
func (b sandbox) access(name string, at Place) (access, entry string) {
	access, entry = "read", "read-only"
	if !b.readOnly {
		entry = "workspace-write"
		if slices.ContainsFunc([]string{at.Dir, "/tmp"}, func(root string) bool { return strings.HasPrefix(name+"/", root+"/") }) {
			access = "write"
		}
	}
	for _, e := range b.entries {
		if access != "deny" && e.path.matches(name, at, exactly) {
			access, entry = e.access, e.keys()[0]+" = "+e.access
		}
	}
	return access, entry
}
