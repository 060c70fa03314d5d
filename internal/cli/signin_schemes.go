package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// This file works out where in a request a key goes, from a description's schemes or from --scheme.

const ownSchemes = "bearer, basic, header:NAME, query:NAME or cookie:NAME"

func bearerPlace() integration.Binding {
	return integration.Binding{Header: "Authorization", Prefix: "Bearer "}
}

// placeNamed returns the place that a value of --scheme stands for. The description's own names come first.
func placeNamed(declared *api.Security, name string) (integration.Binding, error) {
	scheme, found := declared.Scheme(name)
	if found {
		place, sendable := api.PlaceOf(scheme)
		if !sendable {
			return place, usageError("the scheme %s cannot be met with a fixed secret", shellWord(name))
		}
		return place, nil
	}
	kind, parameter, _ := strings.Cut(name, ":")
	switch kind = strings.ToLower(kind); {
	case kind == "bearer" && parameter == "":
		return bearerPlace(), nil
	case kind == "basic" && parameter == "":
		return integration.Binding{Header: "Authorization", Basic: true}, nil
	case kind == "header" && parameter != "":
		return integration.Binding{Header: parameter}, nil
	case kind == "query" && parameter != "":
		return integration.Binding{Query: parameter}, nil
	case kind == "cookie" && parameter != "":
		return inCookie(parameter, "")
	}
	// The value is not quoted, since a key may have been pasted after a header's name.
	return integration.Binding{}, usageError("--scheme takes a name from the description, or %s%s",
		ownSchemes, listWays(declared, declared.Ways))
}

// schemesOf returns the schemes of a way.
func schemesOf(declared *api.Security, way api.Way) []toolspec.Scheme {
	schemes := make([]toolspec.Scheme, len(way.Schemes))
	for i, name := range way.Schemes {
		schemes[i], _ = declared.Scheme(name) // A way names only those that are declared.
	}
	return schemes
}

// likelyWays narrows the ways that secrets can meet to those that a person probably means. More than one is a
// real choice, which is theirs to make. withUser says that they gave a user's name.
func likelyWays(declared *api.Security, withUser bool) []api.Way {
	has := func(way api.Way, is func(toolspec.Scheme) bool) bool {
		return slices.ContainsFunc(schemesOf(declared, way), is)
	}
	ways := slices.DeleteFunc(slices.Clone(declared.Ways), func(way api.Way) bool {
		return has(way, func(s toolspec.Scheme) bool { return s.Header == "" && s.Query == "" })
	})
	prefer := func(wanted func(api.Way) bool) {
		if slices.ContainsFunc(ways, wanted) {
			ways = slices.DeleteFunc(ways, func(way api.Way) bool { return !wanted(way) })
		}
	}
	prefer(func(way api.Way) bool { return withUser == has(way, isBasicScheme) })
	prefer(func(way api.Way) bool { return !has(way, func(s toolspec.Scheme) bool { return s.Secondary }) })
	prefer(func(way api.Way) bool { return way.Tools == declared.Tools })
	prefer(func(way api.Way) bool { return len(way.Schemes) == 1 })
	return ways
}

func isBasicScheme(s toolspec.Scheme) bool { return s.Basic }

// listWays lays out ways as the lines that follow a message.
func listWays(declared *api.Security, ways []api.Way) string {
	var lines strings.Builder
	for _, way := range ways {
		var flags, places []string
		for _, scheme := range schemesOf(declared, way) {
			flags = append(flags, "--scheme "+shellWord(scheme.Name))
			places = append(places, schemeSentAs(scheme))
		}
		line := strings.Join(flags, " ") + " (" + strings.Join(places, " and ")
		if way.Tools > 0 {
			line += "; " + count(way.Tools, "tool", "tools")
		}
		fmt.Fprintf(&lines, "\n  %s)", output.OneLine(line))
	}
	return lines.String()
}

func schemeSentAs(scheme toolspec.Scheme) string {
	place, sendable := api.PlaceOf(scheme)
	if !sendable {
		return scheme.Type + ", which no fixed secret can meet"
	}
	return sentAs(place)
}

// sameSlot reports whether one of two places would overwrite the other.
func sameSlot(a, b integration.Binding) bool {
	if strings.EqualFold(a.Header, "Cookie") && a.Prefix != b.Prefix {
		return false
	}
	return a.Query == b.Query && strings.EqualFold(headerOf(a), headerOf(b))
}

// samePlace reports whether two bindings send a secret alike, whatever their hosts and users.
func samePlace(a, b integration.Binding) bool {
	isBasic := func(b integration.Binding) bool { return b.Basic || b.User != "" }
	return sameSlot(a, b) && strings.EqualFold(a.Prefix, b.Prefix) && isBasic(a) == isBasic(b)
}

func headerOf(b integration.Binding) string {
	if b.Header == "" && b.Query == "" {
		return "Authorization"
	}
	return b.Header
}

// requirementText says what a tool's calls need, as "key and app, or oauth (read)".
func requirementText(alternatives []toolspec.Requirement, schemes []toolspec.Scheme) string {
	declared := api.Security{Schemes: schemes}
	var texts []string
	for _, required := range alternatives {
		var parts []string
		for name, scopes := range required {
			var details []string
			if scheme, found := declared.Scheme(name); found {
				details = append(details, schemeSentAs(scheme))
			}
			if len(scopes) > 0 {
				details = append(details, "scopes "+strings.Join(scopes, " "))
			}
			if details != nil {
				name += " (" + strings.Join(details, "; ") + ")"
			}
			parts = append(parts, name)
		}
		if parts == nil {
			parts = []string{"nothing"}
		}
		slices.Sort(parts)
		texts = append(texts, strings.Join(parts, " and "))
	}
	return strings.Join(texts, ", or ")
}
