package local_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/local"
)

// project writes a description in api/ that refers to a file beside it, and two files that it does not use.
func project(t *testing.T) (dir string) {
	dir = t.TempDir()
	testkit.Must(t, os.Mkdir(filepath.Join(dir, "api"), 0o700))
	for name, text := range map[string]string{
		"api/api.yaml":    `{openapi: 3.0.3, paths: {/a: {get: {parameters: [{$ref: used.json}]}}}}`,
		"api/used.json":   `{"name": "a", "in": "query"}`,
		"api/unused.json": `{}`,
		"outside.json":    `{}`,
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func TestOnlyTheNamedFilesFolderCanBeRead(t *testing.T) {
	dir := project(t)
	files := local.Files(filepath.Join(dir, "api", "api.yaml"))
	beside, err := files.Open(filepath.Join(dir, "api", "unused.json"))
	testkit.Must(t, err)
	testkit.Must(t, beside.Close())
	if _, err := files.Open(filepath.Join(dir, "outside.json")); !errors.Is(err, integration.ErrNotAllowed) {
		t.Errorf("opening a file outside the folder gave %v", err)
	}
}

func TestABundleHoldsOnlyTheFilesThatTheToolsAreMadeFrom(t *testing.T) {
	name := filepath.Join(project(t), "api", "api.yaml")
	recorder := local.NewRecorder(1 << 20)
	opts := integration.Options{Files: recorder.Over(local.Files(name))}
	source, err := integration.Open(t.Context(), name, "", opts)
	testkit.Must(t, err)
	bundle, err := recorder.Bundle(t.Context(), source.Definition, opts)
	testkit.Must(t, err)

	var names []string
	for _, path := range slices.Sorted(maps.Keys(bundle)) {
		names = append(names, filepath.Base(path))
	}
	testkit.Equal(t, strings.Join(names, " "), "api.yaml used.json")
}

func TestADescriptionInOneFileIsBundledWithoutBuildingItsTools(t *testing.T) {
	name := filepath.Join(t.TempDir(), "api.yaml")
	const text = `{openapi: 3.0.3, paths: {/a: {get: {parameters: [{$ref: "#/a"}]}}}, a: {name: a, in: query}}`
	testkit.Must(t, os.WriteFile(name, []byte(text), 0o600))
	recorder := local.NewRecorder(1 << 20)
	// No tool fits this limit, so it shows whether one is built.
	opts := integration.Options{Files: recorder.Over(local.Files(name)), Limits: integration.Limits{Set: 1}}
	source, err := integration.Open(t.Context(), name, "", opts)
	testkit.Must(t, err)

	bundle, err := recorder.Bundle(t.Context(), source.Definition, opts)
	testkit.Must(t, err)
	testkit.Equal(t, string(bundle[filepath.ToSlash(name)].Data), text)
	_, err = recorder.CheckedBundle(t.Context(), source.Definition, opts)
	testkit.Equal(t, errors.Is(err, integration.ErrLimit), true)
}
