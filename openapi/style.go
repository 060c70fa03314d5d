package openapi

import (
	"cmp"
	"strings"
)

// The styles in which a parameter or a form's field is written.
const (
	styleSimple         = "simple"
	styleLabel          = "label"
	styleMatrix         = "matrix"
	styleForm           = "form"
	styleSpaceDelimited = "spaceDelimited"
	stylePipeDelimited  = "pipeDelimited"
	styleDeepObject     = "deepObject"
	styleTabDelimited   = "tabDelimited" // Swagger 2's tsv
	styleCookie         = "cookie"       // OpenAPI 3.2
)

// knownStyle returns a style in the specification's spelling, or "" for the default.
func knownStyle(style string) string {
	for _, known := range [...]string{
		styleSimple, styleLabel, styleMatrix, styleForm, styleSpaceDelimited, stylePipeDelimited, styleDeepObject,
		styleCookie,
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
	usual := styleForm
	if in == inPath || in == inHeader {
		usual = styleSimple
	}
	style = cmp.Or(style, usual)
	if explode != nil {
		return style, *explode
	}
	// The specification gives deepObject a meaning only when it is exploded.
	return style, usual == styleForm && style != styleSpaceDelimited && style != stylePipeDelimited
}
