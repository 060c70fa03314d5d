package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// notesAPI stands in for an API. It logs each request for "sent", and the last
// segment of the path picks the answer.
func notesAPI(dir string) http.Handler {
	var mu sync.Mutex
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		key := r.Header.Get("Authorization") + r.Header.Get("X-Key")
		mu.Lock()
		if log, err := os.OpenFile(filepath.Join(dir, "sent.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			_, _ = fmt.Fprintln(log, strings.Join(strings.Fields(r.Method+" "+r.RequestURI+" "+key+" "+string(body)), " "))
			_ = log.Close()
		}
		mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		answer := `{"id":9007199254740993,"title":"Groceries"}`
		switch filepath.Base(r.URL.Path) {
		case "refused":
			w.WriteHeader(http.StatusUnauthorized)
			answer = `{"message":"not yours"}`
		case "dropped":
			panic(http.ErrAbortHandler)
		case "empty":
			w.WriteHeader(http.StatusNoContent)
		case "echo":
			answer = fmt.Sprintf(`{"key":%q,"query":%q}`, key, r.URL.RawQuery)
		case "picture":
			w.Header().Set("Content-Type", "image/png")
			answer = "PNG\x00\xff"
		case "paged":
			w.Header().Set("Link", `</notes/paged?page=2>; rel="next"`)
			answer = `{"id":2,"tags":["home"],"seen":{"ann@example.com":true}}`
		case "graphql":
			answer = `{"data":{"wipe":true}}`
		}
		_, _ = io.WriteString(w, answer)
	})
}

// "sent PATTERN..." asserts that $API got just those requests since it was last asked.
func sent(ts *testscript.TestScript, _ bool, patterns []string) {
	log, _ := os.ReadFile(ts.MkAbs("sent.log"))
	_ = os.Remove(ts.MkAbs("sent.log"))
	want := ""
	for _, pattern := range patterns {
		want += pattern + "\n"
	}
	if !regexp.MustCompile("^" + want + "$").Match(log) {
		ts.Fatalf("the API got:\n%swant:\n%s", log, want)
	}
}

// "keep NAME" sets $NAME to the first id in standard output. Given a command of
// spotlight's too, it runs that until there is one.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	var found []string
	for tries := 0; found == nil; tries++ {
		if tries > 0 && len(args) == 1 || tries == 1000 {
			ts.Fatalf("standard output has no id")
		}
		if len(args) > 1 {
			ts.Check(ts.Exec("spotlight", args[1:]...))
		}
		found = regexp.MustCompile(`"id": "(\w+)"`).FindStringSubmatch(ts.ReadFile("stdout"))
	}
	ts.Setenv(args[0], found[1])
}

// "expand FILE" puts the values of $API and $SERVER into a file.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.NewReplacer("$API", ts.Getenv("API"), "$SERVER", ts.Getenv("SERVER")).Replace(ts.ReadFile(args[0]))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// "nowhere TEXT" asserts that no file of the workspace holds the text.
func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir(ts.Getenv("SPOTLIGHT_HOME"), func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); bytes.Contains(data, []byte(args[0])) {
			ts.Fatalf("%s holds %q", name, args[0])
		}
		return err
	}))
}
