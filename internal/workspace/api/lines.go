package api

import (
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/toolspec"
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
	// Tools holds the IDs of those that the agent gets.
	Tools []string `json:"tools,omitzero"`
	// PassesTo holds the keys of stations on the same line.
	PassesTo []string `json:"passesTo,omitzero"`
}

// Fault is something wrong with one of a line's stations.
type Fault struct {
	// Station is its position, and Field its member in snake case.
	Station        int
	Field, Message string
}

// Faults returns what is wrong with the stations, apart from tools that are not offered.
func (l *Line) Faults() (faults []Fault) {
	keys := map[string]bool{}
	for i, s := range l.Stations {
		if keys[s.Key] {
			faults = append(faults, Fault{i, "key", fmt.Sprintf("two stations have the key %q", s.Key)})
		}
		keys[s.Key] = true
	}
	for i, s := range l.Stations {
		for _, field := range [][2]string{{"key", s.Key}, {"harness", s.Harness}, {"profile", s.Profile}} {
			if err := CheckKey(field[1]); err != nil && (field[1] != "" || field[0] == "key") {
				faults = append(faults, Fault{i, field[0], fmt.Sprintf("a station's %s %s", field[0], err)})
			}
		}
		for _, next := range s.PassesTo {
			if !keys[next] {
				faults = append(faults, Fault{i, "passes_to", fmt.Sprintf("the station %s passes to %q, which is not a station of this line", s.Key, next)})
			}
		}
	}
	return faults
}

// PatternWithin returns what a pattern asks of one integration's tools, and whether it names that integration.
func PatternWithin(integration, pattern string) (within string, named bool) {
	first, rest, dotted := strings.Cut(pattern, ".")
	switch named = strings.EqualFold(first, integration); {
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
				if offer, err = ask(integration); err != nil {
					return nil, err
				}
				offers[integration] = offer
			}
			if !offer.Open && !offer.Names[name] {
				faults = append(faults, Fault{i, "tools", fmt.Sprintf("the station %s names %q, which its team does not offer: %s", s.Key, id, offer.whyNot(integration, name))})
			}
		}
	}
	return faults, nil
}

func (o Offer) whyNot(integration, name string) string {
	switch {
	case name == "" || strings.Contains(integration+name, "*"):
		return "give each tool's whole id, such as acme.create-issue"
	case len(o.Names) == 0:
		return fmt.Sprintf("it has no tools from an integration named %q", integration)
	}
	var set toolspec.Set
	for offered := range o.Names {
		set.Tools = append(set.Tools, toolspec.Tool{Name: offered})
	}
	near := set.Select([]string{name}, nil)
	if len(near.Tools) > 0 { // another spelling of the same name
		return fmt.Sprintf("write %q", integration+"."+near.Tools[0].Name)
	}
	return near.Warnings[0].Message
}
