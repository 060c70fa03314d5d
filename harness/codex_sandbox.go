package harness

import (
	"maps"
	"path"
	"slices"
	"strings"
)

const workspaceWrite = "workspace-write"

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

// sandboxPath reports whether Codex can name a pattern's paths. Only a deny may have wildcards,
// and not right under the root: on Linux, Codex would search the whole disk for them, and fail to start.
func sandboxPath(p *pathPattern, access string) bool {
	_, literal := p.literal()
	everywhere := p.anchor == inRoot && strings.ContainsAny(p.segments[0], `*?[\`)
	return !p.climbs() && (literal || access == "deny" && !everywhere)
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
			nowhere := Place{}.orNowhere()
			return e.path.matches(p.location(nowhere), nowhere, inEffect)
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

// codexBox is the profile's sandbox, made read-only if native settings ask for that.
func (r *renderer) codexBox() sandbox {
	box := sandboxOf(r.rules)
	native, _ := r.profile.Native.of(Codex) // checked before rendering
	if native["sandbox_mode"] == "read-only" || native["default_permissions"] == ":read-only" {
		box.readOnly, box.entries = true, slices.DeleteFunc(box.entries, func(e sandboxEntry) bool { return e.access == "write" })
	}
	return box
}

// codexSandbox uses a permission profile only for single paths, since any sandbox_mode switches those off.
func (r *renderer) codexSandbox(config table) []pin {
	r.codexSandboxWarnings(sandboxOf(r.rules))
	native, _ := r.profile.Native.of(Codex) // checked before rendering
	chosen, _ := native["default_permissions"].(string)
	if !r.rules[Read].strict() && !r.rules[Edit].strict() {
		if chosen == "" {
			config["sandbox_mode"] = workspaceWrite
		}
		return nil
	}
	box, files := r.codexBox(), table{}
	for _, e := range box.entries {
		into := files
		if e.path.anchor == inDir || e.path.anchor == anyDepth {
			into = inner(files, ":workspace_roots")
		}
		for _, key := range e.keys() {
			into[key] = e.access
		}
	}
	for _, name := range []string{chosen, "spotlight"} {
		theirs, _ := lookUp(native, "permissions", name, "filesystem").(table)
		copyDenies(files, theirs)
	}
	mode, base := workspaceWrite, ":workspace"
	if box.readOnly {
		mode, base = "read-only", ":read-only"
	}
	if len(files) == 0 {
		config["sandbox_mode"] = mode
	} else {
		config["default_permissions"] = "spotlight"
		config["permissions"] = table{"spotlight": table{"extends": base, "filesystem": files}}
	}
	r.codexWorkspaceWrite(config, native)
	if nowhere := (Place{}).orNowhere(); box.hides([]string{nowhere.Dir + "/AGENTS.md"}, nowhere) {
		config["project_doc_max_bytes"] = 0 // Codex does not start if it tries to read the file and cannot
	}
	var pins []pin
	for _, path := range []string{"sandbox_mode", "default_permissions", "permissions.spotlight.extends", "permissions.spotlight.filesystem"} {
		pins = append(pins, pin{path: path, because: "it would undo the sandbox that holds the read and edit rules, which keeps any native deny or read-only mode"})
	}
	return pins
}

// codexWorkspaceWrite carries native network access over to the generated permission profile,
// since Codex reads that table in no sandbox but plain workspace-write. The rest could open what a rule closes.
func (r *renderer) codexWorkspaceWrite(config, native table) {
	const name = "sandbox_workspace_write"
	theirs, _ := native[name].(table)
	if config["sandbox_mode"] == workspaceWrite {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(theirs)) {
		if ours, ok := lookUp(config, "permissions", "spotlight").(table); ok && key == "network_access" {
			ours["network"] = table{"enabled": theirs[key]}
		} else {
			r.warnNative(NativeIgnored, []string{name, key}, "has no effect in the sandbox that holds the read and edit rules.")
		}
	}
}

// copyDenies carries the denied paths of a native permission profile over to the generated one.
func copyDenies(into, from table) {
	for key, value := range from {
		if nested, ok := value.(table); ok {
			copyDenies(inner(into, key), nested)
		} else if value == "deny" || value == "none" {
			into[key] = "deny"
		}
	}
}

// inner returns the table under a key, which it makes if there is none.
func inner(t table, key string) table {
	nested, ok := t[key].(table)
	if !ok {
		nested = table{}
		if access, given := t[key]; given {
			nested["."] = access
		}
		t[key] = nested
	}
	return nested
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
			r.warn(NotHeld, rule, "%s cannot be held at all: Codex's sandbox cannot name a path above its folder, or search from the root.")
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
		case rule.verdict == Ask && box.has(rule) && reads.strict():
			r.warn(Stricter, rule, "%s is read-only in Codex's sandbox, and stays so once approved, since Codex never leaves a sandbox that denies reads.")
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
		entry = workspaceWrite
		under := func(root string) bool { return strings.HasPrefix(name+"/", root+"/") }
		if (under(at.Dir) || under("/tmp")) && !under(at.Dir+"/.git") && !under(at.Dir+"/.codex") {
			access = "write"
		}
	}
	for _, e := range b.entries {
		if access != "deny" && e.path.matches(name, at, plainly) {
			access, entry = e.access, e.keys()[0]+" = "+e.access
		}
	}
	return access, entry
}

// hides reports whether any of the files is denied. A patch to one may seem to succeed, on a mask.
func (b sandbox) hides(names []string, at Place) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		access, _ := b.access(name, at)
		return access == "deny"
	})
}
