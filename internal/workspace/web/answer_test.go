package web_test

import (
	"io"
	"net/http"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/workspacetest"
)

func TestACallsPageShowsTheAnswersHeadersAndThatItWasCut(t *testing.T) {
	b := &browser{t: t, Workspace: workspacetest.New(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=ISO-8859-1")
		w.Header().Set("Warning", "299 - <i>misspelt</i>")
		_, _ = io.WriteString(w, "caf\xe9 opened\nunfini")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})}
	b.Apply("notes", paths)
	b.handler = newPages(b.Owner)
	b.run = b.Run("notes.*")
	b.signIn()
	id := b.hold(`{"title":"Menu"}`)
	b.do("/calls/"+id+"/approve", b.form(id))
	testkit.Holds(t, b.page("/calls/"+id), "Warning: 299 - &lt;i&gt;misspelt", "café opened\n", "was cut where it broke off")
}
