package api

import (
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Found is some of the caller's tools, without their schemas.
type Found struct {
	toolspec.Results
	// Among counts the tools that were looked through.
	Among int `json:"among"`
	// Integrations names each integration that has any of the tools that were looked through.
	Integrations []string `json:"integrations"`
}
