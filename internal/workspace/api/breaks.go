package api

import (
	"fmt"

	"github.com/spotlight-tools/spotlight/integration"
)

// Breaks is what worked before an apply or a removal, and does not after it.
type Breaks struct {
	// Stranded lists the tools that go away while a station holds them.
	Stranded []Stranded `json:"stranded,omitempty"`
	// Disconnected lists the accounts that must be connected again.
	Disconnected []Disconnected `json:"disconnected,omitempty"`
	// Limits holds the old value of each limit that goes back to its default.
	Limits Limits `json:"limits,omitzero"`
	// Hosts lists the hosts that were allowed beside those that the definition named, and no longer are.
	Hosts []string `json:"hosts,omitempty"`
}

// Disconnected is an account that is dropped.
type Disconnected struct {
	// Holder is the person whose account it is. It is empty for the team's.
	Holder string `json:"holder,omitempty"`
}

// Accounts names the accounts that are disconnected, for a sentence.
func (b Breaks) Accounts() []string {
	var names []string
	for _, account := range b.Disconnected {
		if account.Holder == "" {
			names = append(names, "the team's account")
		} else {
			names = append(names, account.Holder+"'s account")
		}
	}
	return names
}

// NonDefault returns the limits with zero in place of each that has its default value.
func (l Limits) NonDefault() Limits {
	return l.unless(LimitsOf(integration.DefaultLimits()), func(own, standard int64) bool { return own == standard })
}

// ResetBy returns those of the limits that are not at their default, and that next leaves at it.
func (l Limits) ResetBy(next Limits) Limits {
	return l.NonDefault().unless(next.NonDefault(), func(_, next int64) bool { return next != 0 })
}

// unless zeroes each limit for which drop holds, given the same limit of other.
func (l Limits) unless(other Limits, drop func(own, other int64) bool) Limits {
	keep := func(own, other int64) int64 {
		if drop(own, other) {
			return 0
		}
		return own
	}
	return Limits{
		Bytes:     keep(l.Bytes, other.Bytes),
		Depth:     int(keep(int64(l.Depth), int64(other.Depth))),
		Files:     int(keep(int64(l.Files), int64(other.Files))),
		Set:       keep(l.Set, other.Set),
		FetchMS:   keep(l.FetchMS, other.FetchMS),
		Redirects: int(keep(int64(l.Redirects), int64(other.Redirects))),
		Answer:    keep(l.Answer, other.Answer),
		CallMS:    keep(l.CallMS, other.CallMS),
	}
}

// Flags returns each limit that is set as the flag of spotlight apply that sets it, with its value.
func (l Limits) Flags() []string {
	limits := l.Library()
	var flags []string
	add := func(isSet bool, flag string, value any) {
		if isSet {
			flags = append(flags, fmt.Sprintf("%s %v", flag, value))
		}
	}
	add(l.CallMS != 0, "--call-timeout", limits.Call)
	add(l.Answer != 0, "--max-answer", l.Answer>>20)
	add(l.Bytes != 0, "--max-size", l.Bytes>>20)
	add(l.Set != 0, "--max-set", l.Set>>20)
	add(l.Depth != 0, "--max-depth", l.Depth)
	add(l.Files != 0, "--max-files", l.Files)
	add(l.Redirects != 0, "--max-redirects", max(0, l.Redirects))
	add(l.FetchMS != 0, "--timeout", limits.Fetch)
	return flags
}
