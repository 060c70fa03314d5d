package integration_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// A change is what a maintainer does to add one thing. Its paths start at the module's root.
type change struct {
	// added gives each new file its text, by the name of a file in testdata/change.
	added map[string]string
	// edited lists what is inserted into each file that exists.
	edited map[string][]insertion
}

type insertion struct{ before, text string }

// mostEditedFiles is the most existing files that a new kind may need changed.
const mostEditedFiles = 3

var newSourceKind = change{
	added: map[string]string{"rpc/rpc.go": "kind.go", "toolspec/rpc.go": "binding.go"},
	edited: map[string][]insertion{
		"integration/definition.go": {
			{before: `"github.com/spotlight-tools/spotlight/toolspec"`, text: `"github.com/spotlight-tools/spotlight/rpc"`},
			{before: "// Actions holds", text: "RPC *rpc.Settings `json:\"rpc,omitzero\"`"},
			{
				before: "register(mcp.Kind()",
				text:   "register(rpc.Kind(), func(d *Definition) **rpc.Settings { return &d.RPC }),",
			},
		},
		"toolspec/toolspec.go": {
			{before: "// Does names", text: "RPC *RPC `json:\"rpc,omitzero\"`"},
			{before: "return bindings", text: "if t.RPC != nil { bindings = append(bindings, t.RPC) }"},
		},
	},
}

var newCredentialKind = change{
	added: map[string]string{"integration/credential_signature.go": "credential.go"},
	edited: map[string][]insertion{
		"toolspec/auth.go": {
			{before: "// OAuth2 sends", text: "Signature string `json:\"signature,omitempty\"`"},
			{before: "return all", text: `if a.Signature != "" {
				all = append(all, namedCredential{reference: "signature", secret: a.Signature})
			}`},
		},
		"integration/credential.go": {
			{
				before: "case reference == toolspec.ConnectionReference:",
				text:   `case reference == "signature": return &signature{}, nil`,
			},
			{before: "c.checkTokenUse(", text: `c.checkSignature(under(path, "signature"), auth.Signature)`},
		},
	},
}

// This test makes both changes in an overlay, which leaves the module's files as they are,
// and then runs the tests in testdata/change/use against the changed module.
func TestAKindOfSourceOrCredentialIsASmallChange(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the library again")
	}
	t.Parallel()
	root, err := filepath.Abs("..")
	Must(t, err)
	replaced := map[string]string{}
	for name, c := range map[string]change{"source": newSourceKind, "credential": newCredentialKind} {
		t.Logf("a kind of %s changes %d files and adds %d", name, len(c.edited), len(c.added))
		if len(c.edited) > mostEditedFiles {
			t.Errorf("a kind of %s should change at most %d files", name, mostEditedFiles)
		}
		for path, from := range c.added {
			replaced[filepath.Join(root, path)] = filepath.Join(root, "integration/testdata/change", from)
		}
		for path, insertions := range c.edited {
			replaced[filepath.Join(root, path)] = editedCopy(t, filepath.Join(root, path), insertions)
		}
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replaced})
	Must(t, err)
	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-v",
		"-overlay", writeTemporary(t, overlay), "./testdata/change/use")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	Holds(t, string(output), "--- PASS: TestTheNewKindOfSource", "--- PASS: TestTheNewKindOfCredential")
}

func editedCopy(t *testing.T, path string, insertions []insertion) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	text := string(data)
	for _, in := range insertions {
		if strings.Count(text, in.before) != 1 {
			t.Fatalf("%s must hold %q exactly once", path, in.before)
		}
		text = strings.Replace(text, in.before, in.text+"\n"+in.before, 1)
	}
	return writeTemporary(t, []byte(text))
}

func writeTemporary(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	Must(t, os.WriteFile(path, data, 0o600))
	return path
}
