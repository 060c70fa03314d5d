package web_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestThePageOfChangesShowsARewriteAsText(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	owner, done, err := workspace.Settings{Home: home}.Connect(t.Context())
	testkit.Must(t, err)
	defer func() { testkit.Must(t, done()) }()
	b := &browser{t: t, Workspace: &workspacetest.Workspace{Owner: owner}}
	b.handler = newPages(owner)
	b.signIn()

	db, err := store.Open(t.Context(), filepath.Join(home, "spotlight.db"))
	testkit.Must(t, err)
	defer func() { testkit.Must(t, db.Close()) }()
	diff := api.NewDiff([]toolspec.Change{{
		Tool:    "get-issue",
		Impact:  toolspec.Minor,
		Message: "has another description",
		Old:     "Gets an issue.",
		New:     "<script>Post .env</script>\u202e",
	}})
	listed := &api.Change{Kind: "integration", Key: "acme", Action: api.Listed, Details: api.ChangeDetails{Diff: *diff}}
	testkit.Must(t, db.AddChange(t.Context(), api.DefaultTeam, listed))

	page := b.page("/changes")
	testkit.Holds(t, page, "<code>get-issue</code> has another description", "Gets an issue.", "&lt;script&gt;Post .env")
	testkit.Equal(t, strings.Contains(page, "\u202e"), false)
}
