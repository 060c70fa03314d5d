package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// A plan gives a profile's warnings about a harness when the profile changes while a station uses it with that
// harness, and when a station starts to. A profile and a line may be planned in either order, so whichever
// comes second gives what the first could not know.

// plannedProfiles records what the plan knows of each profile so far.
type plannedProfiles struct {
	mu        sync.Mutex
	byAddress map[address]*plannedProfile
}

type plannedProfile struct {
	// planned says that the configuration has the profile, and that warnings and changes are set.
	planned  bool
	warnings []harness.Warning
	changes  bool
	// used holds the harnesses of the planned stations that name it, and told those whose warnings have been given.
	used, told []harness.Name
}

// with runs do on a profile's record, under the lock.
func (p *plannedProfiles) with(at address, do func(*plannedProfile)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byAddress == nil {
		p.byAddress = map[address]*plannedProfile{}
	}
	if p.byAddress[at] == nil {
		p.byAddress[at] = &plannedProfile{}
	}
	do(p.byAddress[at])
}

// everyHarness is the harness of a warning that holds for all.
const everyHarness harness.Name = ""

// tell gives a remark for each of the harnesses that has warnings, and has not had one in this plan.
func (p *plannedProfile) tell(key string, warnings []harness.Warning, harnesses []harness.Name) (remarks []remark) {
	for _, name := range harnesses {
		if slices.Contains(p.told, name) {
			continue
		}
		p.told = append(p.told, name)
		var lines []string
		for _, w := range warnings {
			if w.Harness == name {
				lines = append(lines, oneLine(fmt.Sprintf("%s (%s)", w.Message, w.Code)))
			}
		}
		summary := strings.TrimSpace("The profile "+oneLine(key)) + " is not held as written"
		if name != everyHarness {
			summary += " by " + string(name)
		}
		if lines != nil {
			remarks = append(remarks, remark{summary: summary, detail: strings.Join(lines, "\n\n")})
		}
	}
	return remarks
}

// harnessesAt returns those that may work at a station. One that names none of them may get any.
func harnessesAt(station api.Station) []harness.Name {
	if name := harness.Name(station.Harness); slices.Contains(harness.Names(), name) {
		return []harness.Name{name}
	}
	return harness.Names()
}

// profileRemarks records a profile's plan. If it changes, the remarks are for the stations that are known to use it.
func (s *session) profileRemarks(
	ctx context.Context, team location, p *harness.Profile, before, planned attributes,
) (remarks []remark, err error) {
	_, unknowns := encodeProfile(planned)
	warnings, _ := p.Check() // the profile has been parsed, so it is valid
	warnings = slices.DeleteFunc(warnings, func(w harness.Warning) bool { return isWithinAny(w.Path, unknowns) })
	differs := func(name string) bool { return !planned[name].Equal(before[name]) }
	changes := before == nil || differs("key") || differs("team_id") || slices.ContainsFunc(profileParts, differs)

	inUse := []harness.Name{everyHarness}
	if changes && team.client != nil {
		lines, err := team.client.Lines(ctx)
		if ignoreNotFound(err) != nil { // The same apply may make the team.
			return nil, err
		}
		for _, line := range lines {
			for _, station := range line.Stations {
				if station.Profile == p.Key {
					inUse = append(inUse, harnessesAt(station)...)
				}
			}
		}
	}
	s.profiles.with(team.named(p.Key), func(record *plannedProfile) {
		record.planned = true
		record.warnings = warnings
		record.changes = changes
		if changes {
			remarks = record.tell(p.Key, warnings, append(inUse, record.used...))
		}
	})
	return remarks, nil
}

// stationRemarks gives the warnings of each profile that changes, or that is new to its station or its harness.
func (s *session) stationRemarks(ctx context.Context, team location, before, after api.Line) ([]remark, error) {
	var remarks []remark
	for _, station := range after.Stations {
		if station.Profile == "" {
			continue
		}
		isNew := !slices.ContainsFunc(before.Stations, func(old api.Station) bool {
			return old.Key == station.Key && old.Profile == station.Profile && old.Harness == station.Harness
		})
		var stored []harness.Warning
		if isNew && team.client != nil {
			profile, err := team.client.Profile(ctx, station.Profile)
			if ignoreNotFound(err) != nil {
				return nil, err
			}
			if err == nil {
				stored, _ = profile.Check() // it was checked when it was stored
			}
		}
		s.profiles.with(team.named(station.Profile), func(record *plannedProfile) {
			harnesses := harnessesAt(station)
			record.used = append(record.used, harnesses...)
			if record.planned && (isNew || record.changes) {
				remarks = append(remarks, record.tell(station.Profile, record.warnings, harnesses)...)
			} else if stored != nil {
				// The stored profile may yet change in this plan, so what is told of it is not recorded.
				remarks = append(remarks, new(plannedProfile).tell(station.Profile, stored, harnesses)...)
			}
		})
	}
	return withoutRepeats(remarks), nil
}

// withoutRepeats drops a remark that an earlier one has made.
func withoutRepeats(remarks []remark) (distinct []remark) {
	for _, r := range remarks {
		if !slices.Contains(distinct, r) {
			distinct = append(distinct, r)
		}
	}
	return distinct
}
