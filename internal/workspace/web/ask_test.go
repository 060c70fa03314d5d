package web_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func TestARequestForPermissionIsShownAndDecided(t *testing.T) {
	t.Parallel()
	b, ctx := newBrowser(t), t.Context()
	_, err := b.Owner.PutProfile(ctx, &harness.Profile{Key: "careful", Permissions: harness.Permissions{Ask: []string{"edit"}}}, true)
	testkit.Must(t, err)
	_, err = b.Owner.PutStation(ctx, "main", api.Station{Key: "dev", Profile: "careful"})
	testkit.Must(t, err)
	run, err := b.Owner.StartRun(ctx, api.NewRun{Station: "dev"})
	testkit.Must(t, err)
	judged, err := b.Owner.WithToken(run.Token).Ask(ctx, api.NewAsk{Harness: harness.ClaudeCode, Dir: "/repo", Request: []byte(
		`{"hook_event_name": "PermissionRequest", "tool_name": "Write", "tool_input": {"file_path": "/repo/a", "content": "<i>one</i>\nfile_path:\u202e"}}`)})
	testkit.Must(t, err)

	page := b.page("/")
	testkit.Holds(t, page, "permission to edit", "asks before edit", "file_path:\n  /repo/a", "content:\n  &lt;i&gt;one&lt;/i&gt;\n  file_path:")
	if strings.Contains(page, "<textarea") || strings.Contains(page, "\u202e") {
		t.Errorf("the card can be changed, or hides text:\n%s", page)
	}
	b.do("/calls/"+judged.Waits+"/approve", url.Values{})
	testkit.Holds(t, b.page("/calls/"+judged.Waits), "Approved by owner.", "/repo/a")
}
