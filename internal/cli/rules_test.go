package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/cli"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestRulesByCommand(t *testing.T) {
	for name, value := range map[string]string{"HOME": t.TempDir(), "URL": "", "TOKEN": "", "TEAM": ""} {
		t.Setenv("SPOTLIGHT_"+name, value)
	}
	owner, done, err := workspace.FromEnvironment().Connect(t.Context())
	testkit.Must(t, err)
	workspacetest.NewService(t).ActAs(owner, "ann")
	testkit.Must(t, done())
	for _, step := range []struct {
		args   string
		status int
		says   string
	}{
		{"acme whoami", 0, "ann with"},
		{"rules set whoami Ask", 0, `"rule": "ask"`},
		{"acme whoami", 3, "you asked to be asked first"},
		{"tools describe acme.whoami --format table", 0, "Waits for approval"},
		{"rules set acme.whoami block", 0, `"rule": "block"`},
		{"acme whoami", 4, "owner has blocked acme.whoami"},
		{"inbox list", 0, "[]"},
		{"rules list --format table", 0, "acme.post    waits  allow\nacme.whoami  runs   block"},
		{"rules set acme.whoami never", 2, "allow, ask or block"},
		{"rules list absent", 1, `no integration is named "absent"`},
	} {
		var out bytes.Buffer
		status := cli.Run(t.Context(), "", strings.Fields(step.args), cli.Env{In: strings.NewReader(""), Out: &out, Err: &out})
		if status != step.status || !strings.Contains(out.String(), step.says) {
			t.Errorf("%s: exit status %d, want %d and %q in:\n%s", step.args, status, step.status, step.says, &out)
		}
	}
}
