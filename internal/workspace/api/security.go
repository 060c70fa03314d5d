package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Security sums up how an integration's description says to sign in, and where its calls go.
type Security struct {
	Schemes []toolspec.Scheme `json:"schemes,omitempty"`
	// Ways lists the alternatives, with the one that serves most tools first.
	Ways []Way `json:"ways,omitempty"`
	// Tools counts the tools that name a scheme, and Lacking those that must sign in and have no credential.
	Tools   int `json:"tools,omitzero"`
	Lacking int `json:"lacking,omitzero"`
	// HasOAuth says that the definition gives connection.oauth2.
	HasOAuth bool `json:"hasOAuth,omitzero"`
	// Keys lists the references in auth.secrets of the source, as against those that fill an input or sign.
	Keys []string `json:"keys,omitempty"`
	// Origins lists the first few origins that calls go to.
	Origins []string `json:"origins,omitempty"`
	// Arguments is [Apply.Arguments].
	Arguments []string `json:"arguments,omitempty"`
}

// Way is one or more schemes that together sign a call in.
type Way struct {
	Schemes []string `json:"schemes"`
	// Tools counts the tools that take it, or that take other schemes which are sent just as these are.
	Tools int `json:"tools"`
}

// An integration's head is read for every call, so these keep it small.
const (
	maxWays    = 32
	maxOrigins = 8
)

// PlaceOf returns the binding, without a host, that sends a secret as a scheme says. ok is false if none can.
func PlaceOf(s toolspec.Scheme) (place integration.Binding, ok bool) {
	place = integration.Binding{Header: s.Header, Query: s.Query, Prefix: s.Prefix, Basic: s.Basic}
	return place, s.Header != "" || s.Query != ""
}

// SecurityOf sums up a set.
func SecurityOf(set *toolspec.Set) Security {
	s := Security{Schemes: set.Schemes, HasOAuth: set.Connection != nil && set.Connection.OAuth2 != nil}
	counter := wayCounter{security: &s, index: map[string]int{}}
	// A server may take a client certificate in place of all that it declares, as Kubernetes does.
	hasCertificate := set.TLS != nil && set.TLS.Key != ""
	for i := range set.Tools {
		tool := &set.Tools[i]
		origin := tool.Address().Origin
		if tool.Does == "" && origin != "" && len(s.Origins) < maxOrigins && !slices.Contains(s.Origins, origin) {
			s.Origins = append(s.Origins, origin)
		}
		if tool.Does == "" && tool.Auth != nil {
			s.Keys = tool.Auth.Secrets // Every generated tool has the source's.
		}
		if tool.NeedsSignIn() && len(tool.References()) == 0 && !hasCertificate {
			s.Lacking++
		}
		if counter.add(tool.Security) {
			s.Tools++
		}
	}
	if s.Tools == 0 { // Many descriptions declare a scheme, and forget to require it.
		for _, scheme := range set.Schemes {
			counter.add([]toolspec.Requirement{{scheme.Name: nil}})
		}
		for i := range s.Ways {
			s.Ways[i].Tools = 0
		}
	}
	slices.SortStableFunc(s.Ways, func(a, b Way) int { return cmp.Compare(b.Tools, a.Tools) })
	return s
}

// Scheme returns the scheme of that name.
func (s *Security) Scheme(name string) (toolspec.Scheme, bool) {
	i := slices.IndexFunc(s.Schemes, func(scheme toolspec.Scheme) bool { return scheme.Name == name })
	if i < 0 {
		return toolspec.Scheme{}, false
	}
	return s.Schemes[i], true
}

// A wayCounter counts the tools that take each way.
type wayCounter struct {
	security *Security
	// index finds a way by how its schemes are sent.
	index map[string]int
}

// add counts one tool's alternatives, and reports whether any of them names a declared scheme.
func (c wayCounter) add(alternatives []toolspec.Requirement) bool {
	var counted []int
	for _, required := range alternatives {
		names := slices.Sorted(maps.Keys(required))
		key, declared := c.keyOf(names)
		i, known := c.index[key]
		if !declared || !known && len(c.security.Ways) == maxWays {
			continue
		}
		if !known {
			i = len(c.security.Ways)
			c.index[key] = i
			c.security.Ways = append(c.security.Ways, Way{Schemes: names})
		}
		if !slices.Contains(counted, i) {
			counted = append(counted, i)
			c.security.Ways[i].Tools++
		}
	}
	return len(counted) > 0
}

func (c wayCounter) keyOf(names []string) (key string, declared bool) {
	for _, name := range names {
		scheme, found := c.security.Scheme(name)
		if !found {
			return "", false
		}
		if place, sendable := PlaceOf(scheme); sendable {
			key += fmt.Sprintf("%#v %t", place, scheme.Secondary)
		} else {
			key += strconv.Quote(name)
		}
	}
	return key, len(names) > 0
}
