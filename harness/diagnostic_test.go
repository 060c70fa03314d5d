package harness_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func summary(d diagnostic.Diagnostic) string {
	return fmt.Sprintf("%s:%d:%d %s %s", d.File, d.Line, d.Column, d.Code, diagnostic.JoinPath(d.Path))
}

func TestAProblemHasACodeAndAPlace(t *testing.T) {
	t.Parallel()
	longRule := "read(" + strings.Repeat("a", 1025) + ")"
	const server = "mcp_servers:\n- {name: a, command: x}\n"
	for _, c := range []struct{ text, want string }{
		{text: "key: a\npermissions: @", want: "p.yaml:2:0 syntax "},
		{text: "permissions:\n  alow: []", want: "p.yaml:2:3 unknown-key permissions.alow"},
		{text: "permissions:\n  deny: read", want: "p.yaml:2:3 wrong-type permissions.deny"},
		{text: "key: No!", want: "p.yaml:1:1 invalid key"},
		{text: "permissions:\n  deny: [edit, fetch]", want: "p.yaml:2:16 invalid permissions.deny.1"},
		{text: "permissions:\n  ask: [read]\n  deny: [read]", want: "p.yaml:3:10 conflict permissions.deny.0"},
		{text: "permissions:\n  deny: [" + longRule + "]", want: "p.yaml:2:10 over-limit permissions.deny.0"},
		{text: server + "- {name: b}", want: "p.yaml:3:3 missing mcp_servers.1.command"},
		{text: server + "- {name: A, command: x}", want: "p.yaml:3:4 conflict mcp_servers.1.name"},
		{text: "native:\n  cursor: []", want: "p.yaml:2:3 wrong-type native.cursor"},
		{text: "native:\n  codex: a =", want: "p.yaml:2:3 syntax native.codex"},
	} {
		_, err := harness.ParseFile("p.yaml", []byte(c.text))
		refused, ok := errors.AsType[*harness.Error](err)
		if !ok || len(refused.Problems) != 1 {
			t.Errorf("%.60q gave %v, want one problem", c.text, err)
			continue
		}
		testkit.Equal(t, summary(refused.Problems[0]), c.want)
	}
}

const profileWithWarnings = `permissions:
  allow:
    - execute(ls *)
    - execute(a | b)
native:
  claude-code:
    disableAllHooks: true
`

func warningSummaries(t *testing.T, p *harness.Profile) string {
	t.Helper()
	warnings, err := p.Check()
	testkit.Must(t, err)
	var lines []string
	for _, w := range warnings {
		lines = append(lines, summary(w.Diagnostic))
	}
	return strings.Join(lines, "; ")
}

func TestAWarningHasItsPlace(t *testing.T) {
	t.Parallel()
	data := []byte(profileWithWarnings)
	p, err := harness.ParseFile("p.yaml", data)
	testkit.Must(t, err)
	clear(data)
	const native = "native-ignored native.claude-code.disableAllHooks"
	testkit.Equal(t, warningSummaries(t, p), "p.yaml:4:7 no-effect permissions.allow.1; p.yaml:7:5 "+native)

	unnamed := parse(t, profileWithWarnings)
	testkit.Equal(t, warningSummaries(t, unnamed), ":0:0 no-effect permissions.allow.1; :0:0 "+native)

	built := &harness.Profile{Permissions: p.Permissions}
	testkit.Equal(t, warningSummaries(t, built), ":0:0 no-effect permissions.allow.1")

	// The first line of the list now belongs to another rule.
	p.Permissions.Allow = p.Permissions.Allow[1:]
	testkit.Equal(t, warningSummaries(t, p), ":0:0 no-effect permissions.allow.0; :0:0 "+native)
}

func TestAWarningAsJSONAndAsText(t *testing.T) {
	t.Parallel()
	p, err := harness.ParseFile("p.yaml", []byte("permissions: {ask: [read]}"))
	testkit.Must(t, err)
	warnings, err := p.Check()
	testkit.Must(t, err)
	last := warnings[len(warnings)-1]

	const message = "read is denied in Cursor, which cannot ask before a read."
	testkit.Equal(t, last.String(), "p.yaml:1: "+message)
	data, err := json.Marshal(last)
	testkit.Must(t, err)
	testkit.Equal(t, string(data), `{"code":"stricter","message":"`+message+`","path":["permissions","ask","0"],`+
		`"file":"p.yaml","line":1,"column":21,"harness":"cursor","rule":"read"}`)
}
