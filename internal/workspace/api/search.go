package api

import (
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Found is some of the caller's tools, without their schemas.
type Found struct {
	Tools []*toolspec.Tool `json:"tools"`
	// Matches counts the tools that were found, before the limit, and Among those that were looked through.
	Matches int `json:"matches"`
	Among   int `json:"among"`
	// Integrations names each integration that has any of the tools that were looked through.
	Integrations []string `json:"integrations"`
}
