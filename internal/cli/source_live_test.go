package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/cli"
)

func TestALiveSourceIsReadWhereItIsAndCalledAtTheBaseURL(t *testing.T) {
	t.Setenv("SPOTLIGHT_HOME", t.TempDir())
	serve := func(answer string) (string, chan string) {
		keys := make(chan string, 10)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			keys <- r.Header.Get("X-Key")
			_, _ = io.WriteString(w, answer)
		}))
		t.Cleanup(server.Close)
		return server.URL, keys
	}
	source, read := serve(`{"data": {"__schema": {"queryType": {"name": "Q"}, "types": [
		{"kind": "OBJECT", "name": "Q", "fields": [{"name": "count", "type": {"kind": "SCALAR", "name": "Int"}}]}]}}}`)
	base, called := serve(`{"data": {"count": 1}}`)
	for _, command := range []string{"apply " + source + " --kind graphql --integration pets --header X-Key:ours --base-url " + base, "pets count"} {
		var said strings.Builder
		if cli.Run(t.Context(), "", strings.Fields(command), cli.Env{Out: io.Discard, Err: &said}) != 0 {
			t.Fatalf("%s: %s", command, &said)
		}
	}
	if len(read) != 1 || len(called) != 1 || <-read != "ours" || <-called != "" {
		t.Error("the source alone must be read, with the header, and the base URL alone called, without it")
	}
}
