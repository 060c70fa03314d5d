package runner

import (
	"runtime"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// minPrivateLength is the length of the shortest private value that is looked for in variables.
// A shorter one is not a real key, and would be found in variables that have nothing to do with it.
const minPrivateLength = 16

// isPrivate reports whether a NAME=VALUE entry holds the person's access, under Spotlight's name for it or any other.
func (j Job) isPrivate(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	switch strings.ToUpper(name) {
	case "SPOTLIGHT_TOKEN", "SPOTLIGHT_KEY", "SPOTLIGHT_DATABASE", "SPOTLIGHT_TEAM":
		return true
	}
	return api.HoldsToken([]byte(value)) || containsPrivate(value, j.Private)
}

func containsPrivate(value string, privateValues []string) bool {
	return slices.ContainsFunc(privateValues, func(private string) bool {
		private = strings.TrimSpace(private)
		return len(private) >= minPrivateLength && strings.Contains(value, private)
	})
}

// withholdSecrets takes the person's own copies of a profile's secrets out of the environment. Those are the
// variables that secretVariables names, and any other that holds the value of one of them.
// The variable with which the command itself signs in stays.
func (l *launch) withholdSecrets(profile *harness.Profile) {
	secretNames := secretVariables(profile)
	var secretValues []string
	for _, entry := range l.env {
		name, value, _ := strings.Cut(entry, "=")
		if containsVariable(secretNames, name) {
			secretValues = append(secretValues, value)
		}
	}

	keyVariables := l.keyVariables()
	var kept, withheld []string
	for _, entry := range l.env {
		name, value, _ := strings.Cut(entry, "=")
		isSecret := containsVariable(secretNames, name) || containsPrivate(value, secretValues)
		if isSecret && !slices.Contains(keyVariables, name) {
			withheld = append(withheld, name)
		} else {
			kept = append(kept, entry)
		}
	}
	l.env = kept
	if len(withheld) > 0 {
		slices.Sort(withheld)
		l.warn("kept out of the run, as secrets of the profile %s: %s", profile.Key, strings.Join(withheld, ", "))
	}
}

// secretVariables returns the names of a profile's secrets, and of the servers' variables that refer to one.
func secretVariables(profile *harness.Profile) []string {
	names := profile.Secrets()
	for _, server := range profile.MCPServers {
		for name := range server.Env {
			if refersToSecret(server, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// keyVariables returns the variables with which the command signs in, if it is a harness.
func (l *launch) keyVariables() []string {
	var variables []string
	for _, setup := range harnessSetups() {
		if l.runsProgram(setup.program) {
			variables = setup.keyVariables
		}
	}
	return variables
}

// containsVariable compares names as the system does. Windows ignores their letter case.
func containsVariable(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool {
		return other == name || runtime.GOOS == "windows" && strings.EqualFold(other, name)
	})
}
