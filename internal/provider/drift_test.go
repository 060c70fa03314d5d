package provider

import (
	"os"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestASecretThatIsSetFromElsewhereIsStoredAgain(t *testing.T) {
	const config = `{"name": "NOTES_KEY", "bindings": [{"host": "notes.example"}], "value_wo": "a-secret-value"}`
	p := newNotesProject(t)
	ours := p.create("spotlight_secret", config)
	testkit.Equal(t, p.plan(ours, config).planned.Equal(ours.state), true)

	theirs := p.importInstance("spotlight_secret", "NOTES_KEY")
	p.apply(theirs, p.plan(theirs, config[:len(config)-1]+`, "value_wo_version": 2}`))
	testkit.Equal(t, p.shown.String(), "")

	// A second refresh must not take the other value for Terraform's own.
	p.refresh(ours)
	repair := p.plan(ours, config)
	testkit.Equal(t, isTrue(valueAt(ours.state, valueDrifted)), true)
	testkit.Equal(t, isTrue(valueAt(repair.planned, valueDrifted)), false)
	testkit.Holds(t, p.shown.String(), "WARNING: The secret NOTES_KEY was set outside Terraform")
	p.apply(ours, repair)
	testkit.Equal(t, p.plan(ours, config).planned.Equal(ours.state), true)
}

func TestLimitsAndHostsAreSetAndTheirDriftIsShown(t *testing.T) {
	const strict = `"strict": false`
	p := newNotesProject(t)
	config := p.notes(strict, `"call_timeout": "300s", "max_answer_mib": 16, "max_redirects": 0, "allow_hosts": ["files.internal"]`)
	ours := p.create(integrationType, config)
	testkit.Equal(t, p.plan(ours, config).planned.Equal(ours.state), true)
	testkit.Equal(t, text(valueAt(ours.state, callTimeout)), "300s")

	theirs := p.importInstance(integrationType, "default/notes")
	testkit.Equal(t, text(valueAt(theirs.state, callTimeout)), "5m0s")
	p.restart()
	p.apply(theirs, p.plan(theirs, p.notes(strict, `"max_answer_mib": 64`)))
	testkit.Holds(t, p.shown.String(),
		"Limits of notes go back to their defaults: - --call-timeout 5m0s\n- --max-redirects 0",
		"Hosts are no longer allowed for notes: - files.internal")

	repair := p.plan(ours, config)
	testkit.Equal(t, text(valueAt(ours.state, callTimeout)), "1m0s")
	testkit.Equal(t, wholeNumber(valueAt(ours.state, maxAnswer)), 64)
	testkit.Equal(t, wholeNumber(valueAt(ours.state, maxRedirects)), 5)
	testkit.Equal(t, len(items(valueAt(ours.state, allowedHosts))), 0)
	testkit.Equal(t, len(items(valueAt(repair.planned, allowedHosts))), 1)
	p.apply(ours, repair)
	testkit.Equal(t, p.plan(ours, config).planned.Equal(ours.state), true)

	// A limit does not depend on the source, so it is set even while that cannot be read.
	p.describe("")
	config = strings.Replace(config, "300s", "90s", 1)
	p.apply(ours, p.plan(ours, config))
	testkit.Equal(t, p.plan(ours, config).planned.Equal(ours.state), true)

	for given, want := range map[string]string{
		`"call_timeout": "60"`:                      "Invalid call_timeout",
		`"max_answer_mib": 0`:                       "Invalid max_answer_mib",
		`"max_redirects": -1`:                       "Invalid max_redirects",
		`"allow_hosts": ["https://files.internal"]`: "Invalid host",
	} {
		p.restart()
		p.plan(ours, p.notes(strict, given))
		testkit.Holds(t, p.shown.String(), "ERROR: "+want)
	}
}

func TestAPlanShowsAChangedOverlayAndTheStationsThatItStrands(t *testing.T) {
	p := newNotesProject(t)
	overlay := func(target string) {
		text := "overlay: 1.0.0\nactions: [{target: " + target + ", remove: true}]"
		testkit.Must(t, os.WriteFile("fix.yaml", []byte(text), 0o600))
	}
	config := p.notes(`"url"`, `"overlays": ["fix.yaml"], "url"`, `"strict": false`, `"strict": true`)
	overlay("$.paths.*.put")
	notes := p.create(integrationType, config)
	p.create("spotlight_line", p.line("notes.add-note"))

	overlay(`"$.paths.*['put', 'post']"`)
	p.restart()
	testkit.Equal(t, keysOf(valueAt(p.plan(notes, config).planned, "tools")), "list-notes")
	p.mustHaveNoErrors()
	testkit.Holds(t, p.shown.String(), "WARNING: Stations lose tools of notes: - notes.add-note, at main/triage")
}
