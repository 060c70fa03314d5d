// Package reserved lists the names that a workspace refuses for an integration.
//
// A tool is called as "spotlight INTEGRATION TOOL", so an integration that was named after one of the
// command's own words could never be called. The list is closed: a new word would hide any integration that
// is already stored under it, so a new feature goes under an existing word.
package reserved

import (
	"fmt"
	"slices"
)

// Words returns the command's top-level words, and those that are kept for it, in order.
func Words() []string {
	return []string{
		"apply", "calls", "changes", "completion", "connect", "diff", "generate", "help", "hooks", "inbox",
		"integrations", "journal", "mcp", "people", "profile", "rules", "run", "secrets", "serve", "stations",
		"tokens", "tools", "version",
	}
}

// Check refuses an integration's id if it is one of [Words]. The error reads well after the name of a field or a flag.
func Check(id string) error {
	if slices.Contains(Words(), id) {
		return fmt.Errorf("%q is a word that the spotlight command uses; choose another", id)
	}
	return nil
}
