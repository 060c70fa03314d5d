package provider

import (
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// noteUnasked records the planned writes of an integration that run without asking, by name.
func (s *session) noteUnasked(at address, names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unasked[at] = names
}

// plannedUnasked returns what noteUnasked recorded.
func (s *session) plannedUnasked(at address) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unasked[at]
}

// gainedWrites gives a remark for each station that gains a write which runs without asking.
// The plan shows such a tool's id like any other's. unasked holds their ids.
func gainedWrites(before, after api.Line, unasked map[string]bool) (remarks []remark) {
	held := map[string][]string{}
	for _, station := range before.Stations {
		held[station.Key] = station.Tools
	}
	for _, station := range after.Stations {
		had := api.OfferOf(held[station.Key]).Names
		gained := slices.DeleteFunc(slices.Clone(station.Tools), func(id string) bool {
			return had[id] || !unasked[id]
		})
		if len(gained) == 0 {
			continue
		}
		summary := fmt.Sprintf("The station %s/%s gains writes that run without asking", after.Key, station.Key)
		detail := fmt.Sprintf("Its agent can change data with %s, and no one is asked.", api.ListTools(gained))
		remarks = append(remarks, remark{summary: plain(summary), detail: plain(detail)})
	}
	return remarks
}
