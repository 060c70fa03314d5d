package api

import (
	"github.com/spotlight-tools/spotlight/harness"
)

// Profile is a team's harness profile, with a warning wherever a harness cannot hold it as written.
type Profile struct {
	harness.Profile `json:",inline"`
	Warnings        []harness.Warning `json:"warnings"`
}
