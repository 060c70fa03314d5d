package runner

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// shortestPrivate keeps a value that is no real key from taking innocent variables with it.
const shortestPrivate = 16

// withholds reports whether a variable is the person's, under our name for it or any other.
func (j Job) withholds(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	switch strings.ToUpper(name) {
	case "SPOTLIGHT_TOKEN", "SPOTLIGHT_KEY", "SPOTLIGHT_DATABASE", "SPOTLIGHT_TEAM":
		return true
	}
	return api.HoldsToken([]byte(value)) || holdsAny(value, j.Private)
}

func holdsAny(value string, privates []string) bool {
	return slices.ContainsFunc(privates, func(private string) bool {
		private = strings.TrimSpace(private)
		return len(private) >= shortestPrivate && strings.Contains(value, private)
	})
}

// withholdSecrets takes from the environment the person's own copies of a profile's secrets: each variable
// that is named as one is, or as a server's variable for one, and any other with its value.
// The one with which the command itself signs in stays.
func (l *launch) withholdSecrets(profile *harness.Profile) {
	var signIn []string
	for _, h := range harnesses() {
		if l.starts(h.program) {
			signIn = h.signIn
		}
	}
	names := profile.Secrets()
	for _, server := range profile.MCPServers {
		for name := range server.Env {
			if refersToSecret(server, name) {
				names = append(names, name)
			}
		}
	}
	named := func(name string) bool {
		return slices.ContainsFunc(names, func(n string) bool { return n == name || runtime.GOOS == "windows" && strings.EqualFold(n, name) })
	}
	var values, withheld []string
	for _, variable := range l.env {
		if name, value, _ := strings.Cut(variable, "="); named(name) {
			values = append(values, value)
		}
	}
	l.env = slices.DeleteFunc(l.env, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		if slices.Contains(signIn, name) || !named(name) && !holdsAny(value, values) {
			return false
		}
		withheld = append(withheld, name)
		return true
	})
	if slices.Sort(withheld); len(withheld) > 0 {
		_, _ = fmt.Fprintf(l.warnings, "spotlight: kept out of the run, as secrets of the profile %s: %s\n", profile.Key, strings.Join(withheld, ", "))
	}
}
