package integration_test

import (
	"errors"
	"os"
	"testing"

	"github.com/spotlight-tools/spotlight/fixtures"
	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestEveryKindOfSourceGenerates(t *testing.T) {
	opts := integration.Options{Files: os.DirFS("../fixtures")}
	for _, name := range []string{"petstore.yaml", "petstore.spotlight.yaml", "golden/petstore.json"} {
		src, err := integration.Open(t.Context(), name, "", opts)
		Must(t, err)
		set, err := src.Generate(t.Context(), opts)
		Must(t, err)
		_, err = set.Find("petstore.add-pet")
		Must(t, err)
		_, err = toolspec.Find(set.Tools, "add-pets")
		Equal(t, errors.Is(err, integration.ErrNoTool), true)
	}
}

func TestSlipsInOpeningAreNamed(t *testing.T) {
	opts := integration.Options{Files: os.DirFS("../fixtures")}
	for _, outside := range []string{"/petstore.yaml", "../go.mod"} {
		_, err := integration.Open(t.Context(), outside, "", opts)
		Says(t, err, "must be relative")
		Equal(t, errors.Is(err, integration.ErrNotAllowed), true)
	}
	_, err := integration.Open(t.Context(), "petstore.yaml", "swagger", opts)
	Says(t, err, `not "swagger"`)

	for name, key := range map[string]string{"petstore.yaml": "openapi.document", "notes.mcp.json": "mcp.document"} {
		description, err := fixtures.FS.ReadFile(name)
		Must(t, err)
		_, err = integration.Parse(description)
		Says(t, err, "this is a description", key)
	}
}
