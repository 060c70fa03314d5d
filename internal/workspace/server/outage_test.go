package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"modernc.org/sqlite"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/server"
)

// SQLite gives a database that is at its most pages the same error as one on a full disk.
func init() {
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, name string) (err error) {
		if strings.Contains(name, "/small-disk/") {
			_, err = conn.ExecContext(context.Background(), `PRAGMA max_page_count = 200`, nil)
		}
		return err
	})
}

func TestAFullDiskLosesNoCallAndRepeatsNone(t *testing.T) {
	t.Parallel()
	home, large := filepath.Join(t.TempDir(), "small-disk"), strings.Repeat("x", 1<<20)
	testkit.Must(t, os.Mkdir(home, 0o700))
	w := newWorld(t, func(rw http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(rw, large) },
		func(c *server.Config) { c.Store = sqliteConfig(t, home).Store })
	ctx, held := t.Context(), w.hold(`{"id": "1"}`)

	_, err := w.agent.Call(ctx, pay(`{"id": "2", "note": "`+large+`"}`))
	testkit.Holds(t, fmt.Sprint(err), "disk is full")
	refused(w.ann.Approve(ctx, held.ID, api.Approval{Changes: []byte(`{"note": "` + large + `"}`)}))(t, api.Unavailable)
	refused(w.ann.Apply(ctx, applyBank(w.bankURL, `, "revision": "`+large+`"`, `"pay"`, `"give"`)))(t, api.Unavailable)
	w.sent()

	testkit.Equal(t, len(must(w.ann.Approve(ctx, held.ID, api.Approval{}))(t).Answer.Body), len(large))
	ended := w.get(held.ID)
	testkit.Equal(t, string(ended.State)+": "+ended.Problem, "done: its answer could not be kept")
	refused(w.ann.Approve(ctx, held.ID, api.Approval{}))(t, api.Conflict)
	w.sent("POST /payments/1")
}
