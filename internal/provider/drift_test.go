package provider

import (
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
