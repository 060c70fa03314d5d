//go:build interop

package interop_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var screenshots = flag.String("screenshots", "", "an absolute `folder` for screenshots of the pages")

const markupDefinition = `
integration: notes
name: </title><i>Notes
openapi:
  tools:
    approval:
      delete-note: false
      get-note: {because: <i>It shows private notes.</i>}
      add-note: {unless: {text: {const: <i>}, id: {minimum: 1, maximum: 5000}}}
    exclude: [<i>nothing]
    adjust:
      add-note: {description: </script><script>alert(1)</script><img src=x onerror=alert(2)>}
      get-note: {description: "left\u202eright"}
  document:
    openapi: 3.1.0
    servers: [{url: "https://notes.example"}]
    paths:
      /notes/<i>:
        get: {operationId: getNote, deprecated: true}
        delete: {operationId: deleteNote, tags: ['"><i>']}
        put: {operationId: pay, parameters: [{name: intent, in: query}]}
        post:
          operationId: addNote
          parameters:
            - {name: text, in: query, description: </pre></table><i>, schema: {enum: [<i>], default: <i>}}
            - {name: id, in: query, schema: {type: integer, maximum: 9007199254740993}}
`

func TestPageInChromium(t *testing.T) {
	t.Parallel()
	page := func(name string, source []byte, flags ...string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, source, 0o600); err != nil {
			t.Fatal(err)
		}
		args := append([]string{"generate", path, "--format", "html", "-o", path + ".html"}, flags...)
		if out, err := exec.CommandContext(t.Context(), binary, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return path + ".html"
	}
	github := page("github.json", read(t, "large/github.json.gz"), "--name", "GitHub")
	if out, err := node(t, "page.mjs", chromium(t), github, page("notes.yaml", []byte(markupDefinition)), *screenshots).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}
