package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// keptOverlays is what a definition with overlays needs, beside its text, for its description to be fetched again.
type keptOverlays struct {
	// Location is where the definition was, and so where its paths start.
	Location string `json:"location,omitempty"`
	// Files holds the local overlays.
	Files api.Bundle `json:"files,omitempty"`
}

func overlaysLabel(team, id string) []string { return []string{"overlays", team, id} }

// readOverlays reads the local overlays of a description that is fetched. It returns nil for any other source.
func readOverlays(def *integration.Definition, asked *api.Apply) *keptOverlays {
	if def.OpenAPI == nil || len(def.OpenAPI.Overlays) == 0 {
		return nil
	}
	if !strings.Contains(def.OpenAPI.URL, "://") && !strings.Contains(asked.Location, "://") {
		return nil
	}
	kept := &keptOverlays{Location: asked.Location, Files: api.Bundle{}}
	room := cmp.Or(asked.Limits.Bytes, integration.DefaultLimits().Bytes)
	_, names := def.Named()
	for _, name := range names {
		if _, isRead := kept.Files[name]; !isRead {
			kept.Files[name] = readFile(asked.Readable(), name, room)
		}
	}
	return kept
}

// readFile stops just past the size limit. The generator reports that, or any other problem.
func readFile(files fs.FS, name string, limit int64) api.File {
	var data []byte
	f, err := files.Open(name)
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(f, limit+1))
		_ = f.Close() // It was only read.
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	if err != nil {
		return api.File{Problem: err.Error()}
	}
	return api.File{Data: data}
}

// sameFiles reports whether two requests have the same local overlays. Either may be nil.
func (k *keptOverlays) sameFiles(other *keptOverlays) bool {
	if k == nil || other == nil {
		return k == other
	}
	return maps.EqualFunc(k.Files, other.Files, func(a, b api.File) bool { return bytes.Equal(a.Data, b.Data) })
}

// sealOverlays returns nil if there are none to keep.
func (c *Catalog) sealOverlays(team, id string, kept *keptOverlays) ([]byte, error) {
	if kept == nil {
		return nil, nil
	}
	text, err := api.Marshal(kept)
	if err != nil {
		return nil, err
	}
	return c.Vault.Seal(text, overlaysLabel(team, id)...)
}

// restoreOverlays gives a request that was rebuilt from the store its overlays, and the location that they start from.
func (c *Catalog) restoreOverlays(ctx context.Context, a *applyRequest) (err error) {
	a.overlays, err = c.storedOverlays(ctx, a.by.Team, a.def.Integration)
	if err != nil || a.overlays == nil {
		return err
	}
	a.def, err = integration.Import(a.Definition, a.overlays.Location)
	if err != nil {
		return api.Wrap(err)
	}
	a.def.TLS = a.tls
	return nil
}

// storedOverlays returns what was kept when an integration was applied, or nil.
func (c *Catalog) storedOverlays(ctx context.Context, team, id string) (*keptOverlays, error) {
	sealed, err := c.Store.Overlays(ctx, team, id)
	if err != nil || len(sealed) == 0 {
		return nil, err
	}
	text, err := c.Vault.Open(sealed, overlaysLabel(team, id)...)
	if err != nil {
		return nil, api.Errorf(api.Unusable, "the overlays of %s: %s", id, err)
	}
	kept := &keptOverlays{}
	return kept, api.Unmarshal(text, kept)
}
