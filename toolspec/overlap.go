package toolspec

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/route"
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
	// Guard is why a call that spells the request is refused. It is empty if the other tool runs without asking.
	Guard Guard `json:"guard,omitempty"`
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

// FindOverlaps adds to the Overlaps of each tool that runs without asking. absent holds the
// operations that the set does not offer, each with a name and a method, path and base URL.
//
// Generating, [ParseSet] and [Set.Select] call it. A program calls it after it has changed a
// set's tools or their approvals, or has put a set together from tools that it stored. Entries
// that are there already stay, and no digest changes. It does not update Described.Hash.
//
// Past some 200,000 overlaps in a set, the tools that have many are made to wait instead.
func (s *Set) FindOverlaps(absent ...Tool) {
	needed := map[string]bool{}
	for i := range s.Tools {
		if t := &s.Tools[i]; t.Approval == nil {
			method, _ := t.Route()
			needed[method] = true
		}
	}
	needed["GET"] = needed["GET"] || needed["HEAD"]

	var tools []*Tool
	var routes []route.Route
	var guards []Guard
	add := func(t *Tool, guard Guard) {
		if method, _ := t.Route(); needed[method] && (t.HTTP != nil || t.Action != nil) {
			tools = append(tools, t)
			routes = append(routes, t.route(guard))
			guards = append(guards, guard)
		}
	}
	for i := range s.Tools {
		add(&s.Tools[i], s.Tools[i].guard())
	}
	for i := range absent {
		add(&absent[i], GuardAbsent)
	}

	table := route.NewTable(routes)
	for i, t := range tools {
		if guards[i] != "" {
			continue
		}
		matches, complete := table.Spelled(i)
		if !complete {
			t.Approval = &Approval{Because: crowdedReason}
			continue
		}
		if len(matches) == 0 {
			continue
		}
		overlaps := slices.Clone(t.Overlaps) // another set may share them
		for _, m := range matches {
			o := Overlap{Tool: tools[m.Route].Name, Path: m.Path, Below: m.Below, Guard: guards[m.Route]}
			if method := routes[m.Route].Method; method != routes[i].Method {
				o.Method = method
			}
			overlaps = append(overlaps, o)
		}
		t.Overlaps = withoutRepeats(overlaps)
	}
}

func (t *Tool) guard() Guard {
	if t.Approval != nil {
		return GuardWaits
	}
	return ""
}

// withoutRepeats sorts overlaps. Of two for one operation, the one with a guard stays.
func withoutRepeats(overlaps []Overlap) []Overlap {
	order := map[Guard]int{GuardAbsent: -2, GuardWaits: -1}
	slices.SortStableFunc(overlaps, func(a, b Overlap) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Tool, b.Tool), order[a.Guard]-order[b.Guard])
	})
	return slices.CompactFunc(overlaps, func(a, b Overlap) bool {
		return a.Path == b.Path && a.Tool == b.Tool && slices.Equal(a.Below, b.Below)
	})
}

// expressions respells an action's ${{ inputs.NAME }} as a variable.
var expressions = strings.NewReplacer("${{", "{", "}}", "}")

// route returns where the requests of a tool with an HTTP binding or an action go.
func (t *Tool) route(guard Guard) route.Route {
	r := route.Route{Guarded: guard != ""}
	r.Method, r.Path = t.Route()
	r.Host, r.Base = splitEndpoint(t.Endpoint())
	if t.Action != nil {
		r.Path = expressions.Replace(r.Base)
		r.Base = ""
		return r
	}
	r.Base, _, _ = strings.Cut(r.Base, "?")
	for _, place := range t.HTTP.Inputs {
		if place.In == InPath && place.AllowReserved {
			r.Path = strings.ReplaceAll(r.Path, "{"+place.Name+"}", "{+"+strings.TrimPrefix(place.Name, "+")+"}")
		}
	}
	return r
}

// splitEndpoint returns a URL's host, and all that follows it. The scheme does not
// count, since one server often answers both.
func splitEndpoint(endpoint string) (host, rest string) {
	_, rest, absolute := strings.Cut(endpoint, "://")
	if !absolute {
		return "", endpoint
	}
	end := strings.IndexAny(rest+"/", "/?#")
	host = strings.TrimSuffix(strings.TrimSuffix(rest[:end], ":443"), ":80")
	return strings.ToLower(host), rest[end:]
}

// Spelled returns those of the tool's Overlaps whose request a server may take a call's URL for.
// Their Below holds only the segment that the URL has.
func (t *Tool) Spelled(u *url.URL) []Overlap {
	if len(t.Overlaps) == 0 || u == nil || t.HTTP == nil && t.Action == nil {
		return nil
	}
	request := route.NewRequest(u, t.route("").Base)
	var spelled []Overlap
	for _, o := range t.Overlaps {
		if len(o.Below) == 0 {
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
