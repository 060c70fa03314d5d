package harness

import (
	"maps"
	"slices"
)

// codexPermissionProfile is the name of the permission profile, in Codex's sense, that holds the sandbox's entries.
const codexPermissionProfile = "spotlight"

// effectiveSandbox returns the rules' sandbox, made read-only if native settings ask for that.
func (r *renderer) effectiveSandbox() sandbox {
	box := sandboxOf(r.rules)
	native := r.nativeSettings(Codex)
	if native["sandbox_mode"] == readOnlyMode || native["default_permissions"] == ":read-only" {
		box.readOnly = true
		box.entries = slices.DeleteFunc(box.entries, func(e sandboxEntry) bool { return e.access == accessWrite })
	}
	return box
}

// addCodexSandbox holds the read and edit rules with Codex's sandbox, and returns the settings that would undo it.
// It uses a permission profile only if single paths need one, and then sets no sandbox_mode, which would switch it off.
func (r *renderer) addCodexSandbox(config table) []lockedSetting {
	rulesBox := sandboxOf(r.rules)
	r.warnOfSandboxedReads(rulesBox)
	r.warnOfSandboxedEdits(rulesBox)

	native := r.nativeSettings(Codex)
	nativeProfile, _ := native["default_permissions"].(string)
	if !r.rules[Read].restricts() && !r.rules[Edit].restricts() {
		if nativeProfile == "" {
			config["sandbox_mode"] = workspaceWriteMode
		}
		return nil
	}

	box := r.effectiveSandbox()
	filesystem := box.filesystem()
	for _, name := range []string{nativeProfile, codexPermissionProfile} {
		nativeFilesystem, _ := lookUp(native, "permissions", name, "filesystem").(table)
		copyDenies(filesystem, nativeFilesystem)
	}
	mode := workspaceWriteMode
	base := ":workspace"
	if box.readOnly {
		mode = readOnlyMode
		base = ":read-only"
	}
	if len(filesystem) == 0 {
		config["sandbox_mode"] = mode
	} else {
		config["default_permissions"] = codexPermissionProfile
		config["permissions"] = table{codexPermissionProfile: table{"extends": base, "filesystem": filesystem}}
	}
	r.keepNetworkAccess(config, native)

	// Codex does not start if it tries to read AGENTS.md and cannot.
	at := anyPlace()
	if box.deniesAny([]string{at.Dir + "/AGENTS.md"}, at) {
		config["project_doc_max_bytes"] = 0
	}

	const because = "it would undo the sandbox that holds the read and edit rules, " +
		"which keeps any native deny or read-only mode"
	return []lockedSetting{
		{path: "sandbox_mode", because: because},
		{path: "default_permissions", because: because},
		{path: "permissions." + codexPermissionProfile + ".extends", because: because},
		{path: "permissions." + codexPermissionProfile + ".filesystem", because: because},
	}
}

// filesystem returns the entries as the filesystem table of a permission profile.
func (b sandbox) filesystem() table {
	filesystem := table{}
	for _, e := range b.entries {
		into := filesystem
		if e.path.anchor == inDir || e.path.anchor == anyDepth {
			into = folderTable(filesystem, ":workspace_roots")
		}
		for _, key := range e.keys() {
			into[key] = e.access
		}
	}
	return filesystem
}

// folderTable returns the table for a folder's contents, and makes it if there is none.
// Any access that the folder itself had moves into that table.
func folderTable(filesystem table, folder string) table {
	existing, given := filesystem[folder]
	if contents, ok := existing.(table); ok {
		return contents
	}
	contents := table{}
	if given {
		contents["."] = existing
	}
	filesystem[folder] = contents
	return contents
}

// copyDenies carries the denied paths of a native permission profile over to the generated one.
func copyDenies(into, from table) {
	for key, value := range from {
		if contents, ok := value.(table); ok {
			copyDenies(folderTable(into, key), contents)
		} else if value == accessDeny || value == "none" {
			into[key] = accessDeny
		}
	}
}

// keepNetworkAccess carries network_access over from the native sandbox_workspace_write table to the generated
// permission profile, since Codex reads that table in no sandbox but plain workspace-write.
// The table's other settings could open what a rule closes, so they only get a warning.
func (r *renderer) keepNetworkAccess(config, native table) {
	const tableName = "sandbox_workspace_write"
	if config["sandbox_mode"] == workspaceWriteMode {
		return
	}
	settings, _ := native[tableName].(table)
	profile, hasProfile := lookUp(config, "permissions", codexPermissionProfile).(table)
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if hasProfile && key == "network_access" {
			profile["network"] = table{"enabled": settings[key]}
			continue
		}
		r.warnOfNative(NativeIgnored, []string{tableName, key},
			"has no effect in the sandbox that holds the read and edit rules.")
	}
}

func (r *renderer) warnOfSandboxedReads(box sandbox) {
	reads := r.rules[Read]
	for _, rule := range reads.written() {
		switch {
		case rule.verdict == Allow:
			if reads.bare.restricts() {
				r.warn(Stricter, rule, "never applies in Codex's working directory, which its sandbox closes whole.")
			}
		case rule.bare():
			r.warn(NotHeld, rule, "is held by Codex only in the working directory, "+
				"where its sandbox denies every read and edit. It cannot be held elsewhere.")
		case !box.hasEntryFor(rule):
			r.warn(NotHeld, rule,
				"cannot be held at all: Codex's sandbox cannot name a path above its folder, or search from the root.")
		case rule.verdict == Ask:
			r.warn(Stricter, rule, "is denied by Codex's sandbox, which cannot ask about a path.")
		default:
			r.warn(Stricter, rule, "is held by Codex's sandbox, which also stops edits there. "+
				"It uses Codex's permission profiles, which are in beta.")
		}
	}
}

func (r *renderer) warnOfSandboxedEdits(box sandbox) {
	edits := r.rules[Edit]
	whoDecides := "Codex's own prompt, and not the inbox, can then let an edit through"
	if r.hasHook() {
		whoDecides = "The permission hook judges each patch that Codex would prompt for, " +
			"and a command that writes needs Codex's own prompt"
	}
	for _, rule := range edits.written() {
		switch {
		case rule.verdict == Allow:
			if edits.bare.restricts() && !box.hasEntryFor(rule) {
				r.warn(Stricter, rule, "cannot be opened in Codex's read-only sandbox. %s.", whoDecides)
			}
		case !rule.bare() && !sandboxCanName(rule.path) && !edits.bare.restricts():
			r.warn(Stricter, rule, "makes Codex's whole sandbox read-only, "+
				"since it can protect only a named file or folder. %s.", whoDecides)
		case rule.verdict == Ask && box.hasEntryFor(rule) && r.rules[Read].restricts():
			r.warn(Stricter, rule, "is read-only in Codex's sandbox, and stays so once approved, "+
				"since Codex never leaves a sandbox that denies reads.")
		case rule.verdict == Ask:
			r.warn(OwnPrompt, rule, "is read-only in Codex's sandbox. %s.", whoDecides)
		default:
			r.warn(NotHeld, rule, "is read-only in Codex's sandbox, "+
				"and is not held once a person lets a command out of it at Codex's own prompt.")
		}
	}
}
