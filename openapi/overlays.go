package openapi

import (
	"context"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/overlay"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// overlaid is a description with its overlays applied.
type overlaid struct {
	doc      *document.Document
	names    overlayNames
	warnings []toolspec.Warning
}

// overlayNames holds what warnings call each overlay.
type overlayNames map[*document.Document]string

func checkOverlays(problems *source.Problems, locations []string) {
	for i, location := range locations {
		path := []string{"overlays", strconv.Itoa(i)}
		if strings.TrimSpace(location) == "" {
			problems.Add(diagnostic.Invalid, path, "must be the path or URL of an overlay")
		}
		problems.CheckLocation(path, location)
	}
}

// parseOverlaid parses a description, and applies the overlays at the given locations.
func parseOverlaid(ctx context.Context, r *source.Reader, file *source.File, locations []string) (overlaid, error) {
	doc, err := r.Parse(ctx, file)
	if err != nil || len(locations) == 0 {
		return overlaid{doc: doc}, err
	}
	o := overlaid{names: overlayNames{}}
	overlays := make([]*document.Document, len(locations))
	for i, location := range locations {
		f, err := r.Read(ctx, location)
		if err != nil {
			return o, err
		}
		overlays[i], err = r.Parse(ctx, f)
		if err != nil {
			return o, err
		}
		o.names[overlays[i]] = overlayName(f, file)
	}
	var unused []overlay.Unused
	o.doc, unused, err = overlay.Apply(ctx, doc, overlays, r.Limits)
	for _, u := range unused {
		message := "the overlay's target " + strings.Join(strings.Fields(u.Target.Text()), " ") + " " + u.Reason
		warning := toolspec.Warning{Code: toolspec.Unmatched, Message: message}
		o.warnings = append(o.warnings, o.names.locate(u.Target).Mark(warning))
	}
	return o, err
}

// overlayName returns what warnings call an overlay. They are stored, so it must not depend on the working directory.
func overlayName(overlay, description *source.File) string {
	if !source.IsRemote(overlay.Asked) && source.IsRemote(description.URL) {
		return source.BaseName(overlay.Asked)
	}
	return source.RelativeName(description.URL, overlay.Asked)
}

// locate returns the location of a node of an overlay.
func (names overlayNames) locate(n document.Node) source.Location {
	name := names[n.Document()]
	return source.Location{At: name + "#" + n.Pointer(), File: name, Line: n.Line(), Column: n.Column()}
}
