package openapi

import (
	"cmp"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/wire"
)

// knownStyle returns a style in the specification's spelling, or "" for the default.
func knownStyle(style string) string {
	for _, known := range [...]string{
		wire.StyleSimple, wire.StyleLabel, wire.StyleMatrix, wire.StyleForm,
		wire.StyleSpaceDelimited, wire.StylePipeDelimited, wire.StyleDeepObject, wire.StyleCookie,
	} {
		if strings.EqualFold(style, known) {
			return known
		}
	}
	return ""
}

// withDefaults returns the style and explode that hold in a place, given what the description says of them.
// A form's fields take the defaults of the query.
func withDefaults(in, style string, explode *bool) (string, bool) {
	usual := wire.StyleForm
	if in == inPath || in == inHeader {
		usual = wire.StyleSimple
	}
	style = cmp.Or(style, usual)
	if explode != nil {
		return style, *explode
	}
	// The specification gives deepObject a meaning only when it is exploded.
	return style, usual == wire.StyleForm && style != wire.StyleSpaceDelimited && style != wire.StylePipeDelimited
}
