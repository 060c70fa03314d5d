package harness

import (
	"path"
	"slices"
	"strings"
)

// These are the modes of Codex's sandbox that a profile uses.
const (
	workspaceWriteMode = "workspace-write"
	readOnlyMode       = "read-only"
)

// These are the kinds of access that Codex's sandbox gives to a path.
const (
	accessDeny  = "deny"
	accessRead  = "read"
	accessWrite = "write"
)

// A sandbox is what Codex's commands and patches may do to files.
type sandbox struct {
	readOnly bool
	entries  []sandboxEntry
}

// A sandboxEntry gives a path another access than the rest have. The most specific entry wins.
type sandboxEntry struct {
	path   *pathPattern
	access string
}

// sandboxCanName reports whether Codex can give a pattern's paths read or write access, which takes no wildcards.
func sandboxCanName(p *pathPattern) bool {
	_, literal := p.literal()
	return literal && !p.startsAbove()
}

// sandboxCanDeny reports whether Codex can deny a pattern's paths. A deny may have wildcards, but not
// right under the root: on Linux, Codex would search the whole disk for them, and fail to start.
func sandboxCanDeny(p *pathPattern) bool {
	if sandboxCanName(p) {
		return true
	}
	searchesRoot := p.anchor == inRoot && strings.ContainsAny(p.segments[0], globCharacters)
	return !searchesRoot && !p.startsAbove()
}

// sandboxOf returns the sandbox that comes closest to the read and edit rules.
func sandboxOf(rules policy) sandbox {
	reads := rules[Read]
	edits := rules[Edit]
	denied := deniedEntries(reads)
	box := sandbox{
		readOnly: reads.bare.restricts() || edits.bare.restricts(),
		entries:  slices.Clone(denied),
	}
	for _, r := range edits.patterns {
		if r.restricts() && !sandboxCanName(r.path) {
			box.readOnly = true
		}
	}
	for _, r := range edits.patterns {
		// A more specific entry must not open what a read rule has closed.
		if !sandboxCanName(r.path) || liesWithin(r.path, denied) {
			continue
		}
		overlapsRestriction := func(other rule) bool { return other.restricts() && other.overlaps(r) }
		switch {
		case r.restricts() && !box.readOnly:
			box.entries = append(box.entries, sandboxEntry{path: r.path, access: accessRead})
		case !r.restricts() && box.readOnly && !slices.ContainsFunc(edits.patterns, overlapsRestriction):
			box.entries = append(box.entries, sandboxEntry{path: r.path, access: accessWrite})
		}
	}
	return box
}

// deniedEntries returns an entry for each ask or deny of a read that the sandbox can hold.
func deniedEntries(reads *ruleSet) []sandboxEntry {
	var entries []sandboxEntry
	if reads.bare.restricts() {
		workingDirectory := &pathPattern{anchor: inDir, segments: []string{"**"}}
		entries = append(entries, sandboxEntry{path: workingDirectory, access: accessDeny})
	}
	for _, r := range reads.patterns {
		if r.restricts() && sandboxCanDeny(r.path) {
			entries = append(entries, sandboxEntry{path: r.path, access: accessDeny})
		}
	}
	return entries
}

// liesWithin reports whether one of the entries covers the path that a pattern without wildcards names.
func liesWithin(p *pathPattern, entries []sandboxEntry) bool {
	at := anyPlace()
	relative, _ := p.literal()
	name := path.Join(p.anchor.folder(at), relative)
	return slices.ContainsFunc(entries, func(e sandboxEntry) bool { return e.path.matches(name, at, matchLoose) })
}

func (b sandbox) hasEntryFor(r rule) bool {
	return slices.ContainsFunc(b.entries, func(e sandboxEntry) bool { return e.path == r.path })
}

// keys returns the entry's path in Codex's terms. A wildcard matches only files, so a second key covers folders.
func (e sandboxEntry) keys() []string {
	start := map[anchor]string{anyDepth: "**/", inHome: "~/", inRoot: "/"}[e.path.anchor]
	name, literal := e.path.literal()
	switch {
	case !literal:
		return withContents(start + e.path.glob())
	case e.path.anchor == inRoot:
		return []string{path.Join("/", name)}
	default:
		return []string{strings.TrimSuffix(start+name, "/.")}
	}
}

// accessTo returns what the sandbox lets Codex do to a file, and the setting that says so.
func (b sandbox) accessTo(name string, at Place) (access, setting string) {
	access = accessRead
	setting = readOnlyMode
	if !b.readOnly {
		setting = workspaceWriteMode
		if writableByDefault(name, at) {
			access = accessWrite
		}
	}
	for _, e := range b.entries {
		if access != accessDeny && e.path.matches(name, at, matchExact) {
			access = e.access
			setting = e.keys()[0] + " = " + e.access
		}
	}
	return access, setting
}

// writableByDefault reports whether the workspace-write mode lets Codex write a file.
func writableByDefault(name string, at Place) bool {
	under := func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
	if under(at.Dir+"/.git") || under(at.Dir+"/.codex") {
		return false
	}
	return under(at.Dir) || under("/tmp")
}

// deniesAny reports whether any of the files is denied.
// The sandbox masks such a file, so a patch to it may seem to succeed and be lost.
func (b sandbox) deniesAny(names []string, at Place) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		access, _ := b.accessTo(name, at)
		return access == accessDeny
	})
}
