package cli

import (
	"path/filepath"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
)

var errOverlayOnSet = usageError("--overlay cannot change a saved tool set; generate it again from its source")

// addOverlays puts each --overlay after the definition's own, and returns the URLs and the files among them.
func (f *sourceFlags) addOverlays(src *integration.Source, location string) (remote, files []string, err error) {
	settings := src.Definition.OpenAPI
	if len(f.overlays) > 0 && settings == nil {
		return nil, nil, usageError("--overlay is for an OpenAPI description, and this source has none")
	}
	for _, overlay := range f.overlays {
		switch {
		case overlay == "" || overlay == "-":
			return nil, nil, usageError("--overlay takes a file or a URL")
		case strings.Contains(overlay, "://"):
			remote = append(remote, overlay)
		case src.Bare:
			files = append(files, overlay)
		case strings.Contains(location, "://"):
			return nil, nil, usageError("--overlay must be a URL, since a fetched definition reads no local file")
		default:
			overlay, err = pathBeside(location, overlay)
			if err != nil {
				return nil, nil, err
			}
		}
		settings.Overlays = append(settings.Overlays, overlay)
	}
	return remote, files, nil
}

// pathBeside turns a path from the working directory into one from a definition's folder.
func pathBeside(definition, path string) (string, error) {
	relative, err := filepath.Rel(filepath.Dir(definition), path)
	if err != nil {
		return filepath.Abs(path)
	}
	return relative, nil
}
