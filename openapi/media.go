package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/schema"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	bytesType     = "application/octet-stream"
)

// essence returns a media type without its parameters, in lowercase.
func essence(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func kindOf(mediaType string) toolspec.BodyKind {
	name := essence(mediaType)
	major, minor, _ := strings.Cut(name, "/")
	last := minor[strings.LastIndexAny(minor, "+.-")+1:]
	switch {
	case last == "json" && !strings.Contains(minor, "stream") && !strings.HasSuffix(minor, "nd-json"), name == "json", strings.HasPrefix(minor, "x-amz-json"):
		return toolspec.JSONBody
	case name == formType:
		return toolspec.FormBody
	case major == "multipart":
		return toolspec.MultipartBody
	case major == "text", major == "application" && slices.Contains([]string{
		"xml", "yaml", "json", "ndjson", "jsonl", "jsonlines", "seq", "graphql", "sql", "jwt", "javascript", "csv", "toml", "query", "update",
	}, last):
		return toolspec.TextBody
	}
	return toolspec.FileBody
}

// A choice is one way to send a body.
type choice struct {
	media
	kind   toolspec.BodyKind
	schema *schema.Schema
}

// chooseMedia picks the media type that a model fills in best: JSON, a form,
// text, then a file.
func (d *description) chooseMedia(body *requestBody) choice {
	rank := func(m media) int {
		switch kind := kindOf(m.mediaType); {
		case essence(m.mediaType) == jsonType:
			return 0
		case kind == toolspec.JSONBody && !strings.Contains(m.mediaType, "*"):
			return 1
		case kind == toolspec.MultipartBody && len(body.content) > 1 && takesFiles(d.fileSchemas.Read(m.schema)):
			return 2 // a URL-encoded form cannot carry them
		default:
			return 3 + slices.Index([]toolspec.BodyKind{toolspec.JSONBody, toolspec.FormBody, toolspec.MultipartBody, toolspec.TextBody, toolspec.FileBody}, kind)
		}
	}
	m := slices.MinFunc(body.content, func(a, b media) int { return cmp.Compare(rank(a), rank(b)) })
	c := choice{media: m, kind: kindOf(m.mediaType)}
	if c.kind == toolspec.JSONBody || c.kind == toolspec.FormBody {
		c.schema = d.schemas.Read(m.schema)
	} else {
		c.schema = d.fileSchemas.Read(m.schema)
	}
	name, resolved := essence(m.mediaType), c.schema.Resolved()
	switch wildcard := strings.Contains(name, "*") || !strings.Contains(name, "/"); {
	case c.kind == toolspec.JSONBody && d.swagger && resolved.IsBinary():
		// "consumes" is often the whole API's default, and no JSON is made of raw bytes.
		c.kind, c.mediaType = toolspec.FileBody, bytesType
	case !wildcard:
	case c.kind == toolspec.MultipartBody:
		c.mediaType = multipartType
	case c.kind == toolspec.TextBody:
		c.mediaType = "text/plain"
	case c.kind == toolspec.JSONBody, m.schema.Given() && !resolved.IsFile() && (name == "*/*" || name == "application/*" || !strings.Contains(name, "/")):
		c.kind, c.mediaType, c.schema = toolspec.JSONBody, jsonType, d.schemas.Read(m.schema)
	default:
		c.mediaType = bytesType
	}
	if resolved.IsFile() && c.kind != toolspec.JSONBody {
		c.kind = toolspec.FileBody
	}
	return c
}

func takesFiles(s *schema.Schema) bool {
	return slices.ContainsFunc(s.Fields(), func(p schema.Property) bool { return p.Schema.TakesFile() })
}
