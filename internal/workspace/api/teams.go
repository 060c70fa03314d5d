package api

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	// TeamHeader names the team that a request acts in, when it is not the caller's own.
	TeamHeader = "Spotlight-Team"
	// AllTeams stands for a team where a secret is shared by every one.
	AllTeams = "*"
	// DefaultTeam is in every workspace from the start.
	DefaultTeam = "default"
)

// Workspace identifies a workspace.
type Workspace struct {
	ID string `json:"id"`
}

// Team owns integrations, secrets, lines and a journal.
type Team struct {
	Key  string `json:"key"`
	Name string `json:"name"`
}

// ArchiveID returns the name under which a removed team's records are kept once its key has been
// used again. The first team to have had the key is number 1. No team's key has this form.
func ArchiveID(key string, number int) string { return fmt.Sprintf("%s~%d", key, number) }

// TeamKey returns the key that a team has, or that it had before it was archived. The label of a
// sealed value that outlives its team, such as a call's inputs, must hold this and not the row's team.
func TeamKey(team string) string {
	key, _, _ := strings.Cut(team, "~")
	return key
}

// CheckKey says why text cannot be the key of a team, line, station, harness or profile.
func CheckKey(key string) error {
	if valid, _ := regexp.MatchString(`^[a-z0-9][a-z0-9_-]{0,63}$`, key); !valid {
		return fmt.Errorf("must be 1 to 64 lowercase letters, digits, dashes and underscores, "+
			"and start with a letter or digit, not %q", key)
	}
	return nil
}

// CheckSecretName says why text cannot name a secret. It does not quote the text, which may be a value.
func CheckSecretName(name string) error {
	if valid, _ := regexp.MatchString(`^[A-Za-z_]\w{0,127}$`, name); !valid {
		return errors.New("a secret's name is at most 128 letters, digits and underscores, and does not start with a digit")
	}
	return nil
}

// SecretName returns the name in a reference such as secret.KEY. It returns a bare name as it is.
func SecretName(reference string) string { return strings.TrimPrefix(reference, "secret.") }
