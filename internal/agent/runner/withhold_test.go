package runner

import (
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestCopiesOfAProfilesSecretsAreWithheld(t *testing.T) {
	t.Parallel()
	const value = "a-value-long-enough-to-be-a-key"
	profile := &harness.Profile{Key: "careful", MCPServers: []harness.Server{{
		Name: "acme",
		Env:  map[string]string{"ACME_KEY": "secret.ACME", "OPENAI_API_KEY": "secret.MODEL", "HOST": "secret.example.com"},
	}}}
	for program, want := range map[string]struct{ kept, withheld string }{
		"codex":  {kept: "HOST=h OPENAI_API_KEY=k", withheld: "ACME, ACME_KEY, HEADER"},
		"claude": {kept: "HOST=h", withheld: "ACME, ACME_KEY, HEADER, OPENAI_API_KEY"},
	} {
		var warnings strings.Builder
		l := &launch{
			command:  []string{program},
			env:      []string{"HEADER=Bearer " + value, "ACME_KEY=" + value, "ACME=a", "HOST=h", "OPENAI_API_KEY=k"},
			warnings: &warnings,
		}
		l.withholdSecrets(profile)
		testkit.Equal(t, strings.Join(l.env, " "), want.kept)
		testkit.Holds(t, warnings.String(), "secrets of the profile careful: "+want.withheld+"\n")
	}
}
