// Package reserved lists the words that the spotlight command uses. "spotlight INTEGRATION TOOL"
// calls a tool, so an integration with one of these IDs could not be reached.
package reserved

import (
	"fmt"
	"slices"
)

// Words returns each word that is, or is kept for, a command. The list must
// never grow, since a new word would hide an integration that someone has stored.
func Words() []string {
	return []string{
		"apply", "calls", "changes", "completion", "connect", "diff", "generate", "help", "hooks", "inbox",
		"integrations", "journal", "mcp", "people", "profile", "rules", "run", "secrets", "serve", "stations",
		"tokens", "tools", "version",
	}
}

// CheckID refuses an integration's ID that is one of the [Words]. It fits integration.Options.CheckID.
func CheckID(id string) error {
	if slices.Contains(Words(), id) {
		return fmt.Errorf("%q is a word that the spotlight command uses; choose another", id)
	}
	return nil
}
