package api

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

// Line is the stations that a team's work passes through.
type Line struct {
	Key      string    `json:"key"`
	Name     string    `json:"name,omitempty"`
	Stations []Station `json:"stations"`
}

// Station is one place where an agent works.
type Station struct {
	Key     string `json:"key"`
	Name    string `json:"name,omitempty"`
	Harness string `json:"harness,omitempty"`
	Profile string `json:"profile,omitempty"`
	// Tools holds the IDs of the tools that the agent gets.
	Tools []string `json:"tools,omitzero"`
	// PassesTo holds the keys of stations on the same line.
	PassesTo []string `json:"passesTo,omitzero"`
}

// Fault is something wrong with one of a line's stations.
type Fault struct {
	// Station is the station's position in the line, and Field is the name of its field, in snake case.
	Station        int
	Field, Message string
}

// Faults returns what is wrong with the stations, apart from tools that are not offered.
func (l *Line) Faults() []Fault {
	var faults []Fault
	add := func(station int, field, format string, args ...any) {
		faults = append(faults, Fault{Station: station, Field: field, Message: fmt.Sprintf(format, args...)})
	}
	checkKey := func(station int, field, key string) {
		if err := CheckKey(key); err != nil {
			add(station, field, "a station's %s %s", field, err)
		}
	}
	keys := map[string]bool{}
	for i, s := range l.Stations {
		if keys[s.Key] {
			add(i, "key", "two stations have the key %q", s.Key)
		}
		keys[s.Key] = true
	}
	for i, s := range l.Stations {
		checkKey(i, "key", s.Key)
		if s.Harness != "" {
			checkKey(i, "harness", s.Harness)
		}
		if s.Profile != "" {
			checkKey(i, "profile", s.Profile)
		}
		for _, next := range s.PassesTo {
			if !keys[next] {
				add(i, "passes_to", "the station %s passes to %q, which is not a station of this line", s.Key, next)
			}
		}
	}
	return faults
}

// CheckHarness refuses a station's harness that misspells one which profiles are written for.
// Any other is a label for a program that Spotlight does not know.
func CheckHarness(name string) error {
	var known []string
	for _, h := range harness.Names() {
		known = append(known, string(h))
	}
	hint := naming.Suggest(name, known)
	if hint == "" || slices.Contains(known, name) {
		return nil
	}
	return fmt.Errorf("%q is not one of %s%s", name, strings.Join(known, ", "), hint)
}

// PatternWithin returns what a pattern asks of one integration's tools, and whether it names that integration.
func PatternWithin(integration, pattern string) (within string, named bool) {
	first, rest, dotted := strings.Cut(pattern, ".")
	named = strings.EqualFold(first, integration)
	switch {
	case named && !dotted:
		return "*", true
	case !dotted || strings.Contains(first, ":"): // path:/v1.0/* names no integration
		return pattern, false
	case named || first == "*":
		return rest, named
	}
	return "", false
}

// Offer is the names of one integration's tools.
type Offer struct {
	Names map[string]bool
	// Open says that they are not known yet, so any name may be among them.
	Open bool
}

// OfferOf returns the offer of these names.
func OfferOf(names []string) Offer {
	offer := Offer{Names: make(map[string]bool, len(names))}
	for _, name := range names {
		offer.Names[name] = true
	}
	return offer
}

// Unoffered returns a fault for each tool that is not on offer. It asks once for each integration.
func (l *Line) Unoffered(ask func(integration string) (Offer, error)) (faults []Fault, err error) {
	offers := map[string]Offer{}
	for i, s := range l.Stations {
		for _, id := range s.Tools {
			integration, name, _ := strings.Cut(id, ".")
			offer, asked := offers[integration]
			if !asked && integration != "" {
				offer, err = ask(integration)
				if err != nil {
					return nil, err
				}
				offers[integration] = offer
			}
			if !offer.Open && !offer.Names[name] {
				message := fmt.Sprintf("the station %s names %q, which its team does not offer: %s",
					s.Key, id, offer.whyNot(integration, name))
				faults = append(faults, Fault{Station: i, Field: "tools", Message: message})
			}
		}
	}
	return faults, nil
}

// whyNot explains why a name is not on offer, and suggests the nearest one that is.
func (o Offer) whyNot(integration, name string) string {
	switch {
	case name == "" || strings.Contains(integration+name, "*"):
		return "give each tool's whole id, such as acme.create-issue"
	case len(o.Names) == 0:
		return fmt.Sprintf("it has no tools from an integration named %q", integration)
	}
	var index naming.Index
	for offered := range o.Names {
		index.Candidates = append(index.Candidates, naming.Candidate{Name: naming.Name{Final: offered}})
	}
	matches, unmatched := index.Select([]string{name}, nil)
	if i := slices.Index(matches, true); i >= 0 { // the name is another spelling of this one
		return fmt.Sprintf("write %q", integration+"."+index.Candidates[i].Final)
	}
	return index.Unmatched(unmatched[0])
}
