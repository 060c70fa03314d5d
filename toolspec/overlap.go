package toolspec

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/route"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Overlap is a more specific operation whose request a tool's inputs can spell, as
// GET /cache/{key} with "flush" spells GET /cache/flush.
type Overlap struct {
	// Tool is the other operation's name, even if the set has no such tool.
	Tool string `json:"tool"`
	// Method is set only if it is not the tool's own, as for the GET that answers a HEAD.
	Method string `json:"method,omitempty"`
	// Path is the other operation's template, from the tool's own base URL on.
	Path string `json:"path"`
	// Below, if set, makes the entry stand for many operations, of which Tool is one: all whose route
	// goes on from Path with one of these segments. Only an encoded slash reaches them.
	Below []string `json:"below,omitempty"`
	// Pattern is set if the two routes differ only in their variables' patterns, or in a final slash.
	// It is a regular expression for the whole of a path that reaches the other operation.
	Pattern string `json:"pattern,omitempty"`
	// Guard is why a call that spells the request is refused. It is empty if the other tool runs without asking.
	Guard Guard `json:"guard,omitempty"`
	// Hide is the other tool's, and holds for a call that spells its request.
	Hide []string `json:"hide,omitempty"`
}

// Guard is why one tool may not spell another operation's request.
type Guard string

// The guards.
const (
	// GuardWaits is for an operation that waits for approval.
	GuardWaits Guard = "waits"
	// GuardAbsent is for one that was left out or passed over.
	GuardAbsent Guard = "absent"
)

// crowdedReason is why a tool waits when its overlaps could not be listed.
const crowdedReason = "Its route overlaps too many others to tell which operation a call reaches."

// Operation is an HTTP operation, whether or not a set offers it as a tool.
type Operation struct {
	// Name is the name that its tool has, or would have.
	Name   string
	Method string
	// Path is a template with {variables}, which is appended to BaseURL.
	BaseURL string
	Path    string
	// Patterns, if set, returns the patterns of the path's parameters, by their variables. It is called
	// only if another route has the same shape.
	Patterns func() map[string]string
}

// FindOverlaps adds to the Overlaps of each tool that may run without asking, or whose inputs can add or
// remove a segment of its path. absent holds the operations that the set does not offer.
//
// Generating, [ParseSet] and [Set.Select] call it. A program calls it after it has changed a
// set's tools or their approvals, or has put a set together from tools that it stored. Entries
// that are there already stay, and no digest changes. It does not update Described.Hash.
//
// Past some 200,000 overlaps in a set, the tools that have many are made to wait instead.
func (s *Set) FindOverlaps(absent ...Operation) {
	finder := newOverlapFinder(s, absent)
	table := finder.table()
	for i, entry := range finder.entries {
		if entry.tool == nil || !entry.tool.avoidsOverlaps() {
			continue
		}
		matches, complete := table.Spelled(i)
		if !complete && entry.tool.mayRunUnasked() {
			entry.tool.Approval = &Approval{Because: crowdedReason}
		} else if len(matches) > 0 {
			finder.record(i, matches)
		}
	}
}

// avoidsOverlaps reports whether the tool's calls are kept from other operations. Where a tool waits, a
// person sees its request, but could not tell that a slash or an empty value has changed its route.
func (t *Tool) avoidsOverlaps() bool {
	if t.mayRunUnasked() {
		return true
	}
	if t.HTTP == nil {
		return false
	}
	for _, place := range t.HTTP.Inputs {
		if place.reshapesPath() {
			return true
		}
	}
	return false
}

// checkedMethods returns the methods that the tools which avoid overlaps can reach.
func (s *Set) checkedMethods() map[string]bool {
	methods := map[string]bool{}
	for i := range s.Tools {
		if s.Tools[i].avoidsOverlaps() {
			method, _ := s.Tools[i].Route()
			methods[method] = true
		}
	}
	methods["GET"] = methods["GET"] || methods["HEAD"] // A server answers a HEAD with its GET.
	return methods
}

// An overlapFinder lists the operations that can overlap. routes and entries have the same order.
type overlapFinder struct {
	methods map[string]bool
	routes  []route.Route
	entries []overlapEntry
}

// newOverlapFinder gathers the routes of a set's tools, and of the operations that it does not offer.
func newOverlapFinder(s *Set, absent []Operation) *overlapFinder {
	most := len(s.Tools) + len(absent)
	f := &overlapFinder{
		methods: s.checkedMethods(),
		routes:  make([]route.Route, 0, most),
		entries: make([]overlapEntry, 0, most),
	}
	for i := range s.Tools {
		f.addTool(&s.Tools[i])
	}
	for _, op := range absent {
		f.add(op, overlapEntry{name: op.Name, guard: GuardAbsent, patterns: op.Patterns})
	}
	return f
}

func (f *overlapFinder) table() *route.Table {
	table := route.NewTable(f.routes)
	table.Patterns = f.patterns
	return table
}

type overlapEntry struct {
	name  string
	guard Guard
	// tool is nil for an operation that is absent.
	tool *Tool
	// patterns may be set for one that is absent.
	patterns func() map[string]string
}

func (f *overlapFinder) patterns(i int) map[string]string {
	switch entry := f.entries[i]; {
	case entry.tool != nil:
		return entry.tool.pathPatterns()
	case entry.patterns != nil:
		return entry.patterns()
	}
	return nil
}

// pathPatterns returns the patterns of the inputs in the tool's path, by their variables.
func (t *Tool) pathPatterns() map[string]string {
	doc, err := document.ParseJSON("inputSchema", string(t.InputSchema))
	if err != nil {
		return nil
	}
	patterns := map[string]string{}
	for name, place := range t.Places() {
		if place.In != InPath {
			continue
		}
		input := doc.Root().Get("properties").Get(name)
		shared := doc.Root().Get("$defs").Get(strings.TrimPrefix(input.Get("$ref").Text(), "#/$defs/"))
		patterns[place.Name] = cmp.Or(input.Get("pattern").Text(), shared.Get("pattern").Text())
	}
	return patterns
}

func (f *overlapFinder) addTool(t *Tool) {
	method, _ := t.Route()
	if !f.methods[method] {
		return
	}
	op, hasRoute := t.operation()
	if !hasRoute {
		return
	}
	entry := overlapEntry{name: t.Name, tool: t}
	if t.Approval != nil {
		entry.guard = GuardWaits
	}
	f.add(op, entry)
	if t.HTTP == nil || !strings.Contains(op.Path, "{") {
		return
	}
	added := &f.routes[len(f.routes)-1]
	for _, place := range t.HTTP.Inputs {
		if place.In == InPath && place.AllowEmpty {
			added.MayBeEmpty = append(added.MayBeEmpty, place.variable())
		}
	}
	slices.Sort(added.MayBeEmpty)
}

func (f *overlapFinder) add(op Operation, entry overlapEntry) {
	if !f.methods[op.Method] {
		return
	}
	base := urls.Split(op.BaseURL)
	f.entries = append(f.entries, entry)
	f.routes = append(f.routes, route.Route{
		Method:  op.Method,
		Host:    serverOf(base),
		Base:    base.Path,
		Path:    op.Path,
		Guarded: entry.guard != "",
	})
}

// serverOf returns an endpoint's host. The scheme and its port do not count, since one server often answers both.
func serverOf(endpoint urls.Endpoint) string {
	host := strings.TrimSuffix(endpoint.Host, ":443")
	host = strings.TrimSuffix(host, ":80")
	return strings.ToLower(host)
}

// record adds the matches to the Overlaps of the tool at i.
func (f *overlapFinder) record(i int, matches []route.Match) {
	tool := f.entries[i].tool
	overlaps := slices.Clone(tool.Overlaps) // Another set may share them.
	for _, m := range matches {
		other := f.entries[m.Route]
		overlap := Overlap{Tool: other.name, Path: m.Path, Below: m.Below, Pattern: m.Pattern, Guard: other.guard}
		if method := f.routes[m.Route].Method; method != f.routes[i].Method {
			overlap.Method = method
		}
		if other.tool != nil {
			overlap.Hide = other.tool.Hide
		}
		overlaps = append(overlaps, overlap)
	}
	tool.Overlaps = withoutRepeats(overlaps)
}

// withoutRepeats sorts overlaps. Of two for one operation, the one with a guard stays.
func withoutRepeats(overlaps []Overlap) []Overlap {
	order := map[Guard]int{GuardAbsent: -2, GuardWaits: -1}
	slices.SortStableFunc(overlaps, func(a, b Overlap) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Pattern, b.Pattern),
			order[a.Guard]-order[b.Guard])
	})
	return slices.CompactFunc(overlaps, func(a, b Overlap) bool {
		return a.Path == b.Path && a.Tool == b.Tool && a.Pattern == b.Pattern && slices.Equal(a.Below, b.Below)
	})
}

// expressions respells an action's ${{ inputs.NAME }} as a variable.
var expressions = strings.NewReplacer("${{", "{", "}}", "}")

// operation returns where the tool's requests go. hasRoute is false if
// its inputs cannot change that, as when a source has one endpoint for all tools.
func (t *Tool) operation() (op Operation, hasRoute bool) {
	traits := t.traits()
	op = Operation{Name: t.Name, Method: traits.method, BaseURL: traits.endpoint, Path: traits.path}
	if traits.path == "" && t.Action != nil {
		endpoint := urls.Split(traits.endpoint)
		op.BaseURL = endpoint.Origin()
		op.Path = endpoint.Path
		if endpoint.Query != "" {
			op.Path += "?" + endpoint.Query
		}
		op.Path = expressions.Replace(op.Path)
		return op, true
	}
	if traits.path == "" {
		return Operation{}, false
	}
	for _, place := range traits.inputs {
		if place.reshapesPath() {
			op.Path = route.Braced(op.Path, func(v route.Variable) bool { return v.Name == place.Name })
			op.Path = strings.ReplaceAll(op.Path, "{"+place.Name+"}", place.variable())
		}
	}
	return op, true
}

// reshapesPath reports whether a value can add a segment to the path, or remove one.
func (p Place) reshapesPath() bool {
	return p.In == InPath && (p.Slashes || p.AllowReserved || p.AllowEmpty)
}

// variable spells a path's variable as a URI template does, where {+name} is one that can hold a slash.
func (p Place) variable() string {
	if p.Slashes || p.AllowReserved {
		return "{+" + strings.TrimPrefix(p.Name, "+") + "}"
	}
	return "{" + p.Name + "}"
}

// Spelled returns those of the tool's Overlaps whose request a server may take a call's URL for.
// Their Below holds only the segment that the URL has.
func (t *Tool) Spelled(u *url.URL) []Overlap {
	if len(t.Overlaps) == 0 || u == nil {
		return nil
	}
	op, hasRoute := t.operation()
	if !hasRoute {
		return nil
	}
	request := route.NewRequest(u, urls.Split(op.BaseURL).Path)
	if strings.HasSuffix(u.EscapedPath(), "/") && !route.HasFinalSlash(op.Path) {
		request.KeepFinalSlash() // An input has put it there.
	}
	var spelled []Overlap
	for _, o := range t.Overlaps {
		if o.Pattern != "" {
			if request.Fits(o.Pattern) {
				spelled = append(spelled, o)
			}
		} else if len(o.Below) == 0 {
			if request.Spells(o.Path) {
				spelled = append(spelled, o)
			}
		} else if next := request.Enters(o.Path, o.Below); next != "" {
			o.Below = []string{next}
			spelled = append(spelled, o)
		}
	}
	return spelled
}
