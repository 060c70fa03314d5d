package api

import (
	"github.com/spotlight-tools/spotlight/harness"
)

// Profile is one that a team holds, with where each harness departs from it.
type Profile struct {
	harness.Profile `json:",inline"`
	Warnings        []harness.Warning `json:"warnings"`
}
