//go:build interop

// Package interop_test tests against real programs and the corpus of real
// descriptions. Run it with "make interop". Anything missing fails a test.
package interop_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const corpusDir = "../../shared/corpus"

// binary is the spotlight command that SPOTLIGHT_BIN names, or else one that is built for the tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "spotlight-interop")
	if binary = os.Getenv("SPOTLIGHT_BIN"); binary == "" && err == nil {
		binary = filepath.Join(dir, "spotlight")
		build := exec.Command("go", "build", "-o", binary, "../cmd/spotlight")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// corpus lists the paths of the descriptions of these kinds: openapi, swagger, graphql or mcp.
func corpus(t testing.TB, kinds ...string) []string {
	t.Helper()
	var paths []string
	for row := range strings.Lines(string(read(t, "MANIFEST.tsv"))) {
		fields := strings.Split(row, "\t")
		for _, kind := range kinds {
			if len(fields) > 1 && fields[1] == kind {
				paths = append(paths, fields[0])
			}
		}
	}
	if len(paths) == 0 {
		t.Fatalf("the corpus has nothing of kind %v", kinds)
	}
	return paths
}

// read returns a corpus file, unpacked.
func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(corpusDir, path))
	if err == nil && strings.HasSuffix(path, ".gz") {
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(r)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// generate returns a corpus file's tools, after any changes to its definition.
func generate(t testing.TB, path string, changes ...func(*integration.Definition)) *toolspec.Set {
	t.Helper()
	opts := integration.Options{Files: os.DirFS(corpusDir), Answers: true}
	var src *integration.Source
	var err error
	if plain, packed := strings.CutSuffix(path, ".gz"); packed {
		src, err = integration.Read(t.Context(), plain, bytes.NewReader(read(t, path)), "", opts)
	} else {
		src, err = integration.Open(t.Context(), path, "", opts)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		change(src.Definition)
	}
	set, err := integration.Generate(t.Context(), src.Definition, opts)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// node returns a command that runs Node among the packages of _node/package.json.
func node(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "node", args...)
	cmd.Dir = "_node"
	return cmd
}
