package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	bytesType     = "application/octet-stream"
)

func kindOf(mediaType string) toolspec.BodyKind {
	name := wire.Essence(mediaType)
	major, minor, _ := strings.Cut(name, "/")
	last := minor[strings.LastIndexAny(minor, "+.-")+1:]
	switch {
	case slices.Contains([]string{"ndjson", "jsonl", "jsonlines"}, last), minor == "stream+json", strings.HasSuffix(minor, "nd-json"):
		return toolspec.JSONLinesBody
	case last == "json", name == "json", strings.HasPrefix(minor, "x-amz-json"):
		return toolspec.JSONBody
	case name == formType:
		return toolspec.FormBody
	case major == "multipart":
		return toolspec.MultipartBody
	case major == "text", major == "application" && slices.Contains([]string{
		"xml", "yaml", "seq", "graphql", "sql", "jwt", "javascript", "csv", "toml", "query", "update",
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
		case kind == toolspec.JSONBody && !strings.Contains(m.mediaType, "*"):
			order := 0
			if wire.Essence(m.mediaType) != jsonType {
				order++
			}
			if m.schema.Given() { // only a schema gives inputs
				order -= 2
			}
			return order
		case kind == toolspec.MultipartBody && len(body.content) > 1 && takesFiles(d.fileSchemas.Read(m.schema)):
			return 2 // a URL-encoded form cannot carry them
		default:
			return 3 + slices.Index([]toolspec.BodyKind{toolspec.JSONBody, toolspec.FormBody, toolspec.MultipartBody, toolspec.JSONLinesBody, toolspec.TextBody, toolspec.FileBody}, kind)
		}
	}
	m := slices.MinFunc(body.content, func(a, b media) int { return cmp.Compare(rank(a), rank(b)) })
	c := choice{media: m, kind: kindOf(m.mediaType)}
	if c.kind == toolspec.JSONBody || c.kind == toolspec.FormBody {
		c.schema = d.schemas.Read(m.schema)
	} else {
		c.schema = d.fileSchemas.Read(m.schema)
	}
	name, resolved := wire.Essence(m.mediaType), c.schema.Resolved()
	switch wildcard := strings.Contains(name, "*") || !strings.Contains(name, "/"); {
	case c.kind == toolspec.JSONBody && d.swagger && resolved.IsBinary():
		// "consumes" is often the whole API's default, and no JSON is made of raw bytes.
		c.kind, c.mediaType = toolspec.FileBody, bytesType
	case c.kind == toolspec.JSONLinesBody:
		c.kind, c.schema = d.lines(m)
	case c.kind == toolspec.FileBody && !wildcard && len(resolved.Properties) > 0 && strings.HasPrefix(name, "application/") && !isBinaryEncoding(name):
		// A type of the vendor's own, whose schema describes JSON.
		c.kind, c.schema = toolspec.JSONBody, d.schemas.Read(m.schema)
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

// lines returns how to take a body of JSON lines: as a list, if the description
// says what a line holds, and as text if not.
func (d *description) lines(m media) (toolspec.BodyKind, *schema.Schema) {
	s := d.schemas.Read(cmp.Or(m.itemSchema, m.schema))
	switch line := s.Resolved(); {
	case !m.itemSchema.Given() && line.Types&schema.Array != 0:
		return toolspec.JSONLinesBody, s
	case m.itemSchema.Given() || line.Types&schema.Object != 0 || line.Properties != nil || line.AnyOf != nil:
		return toolspec.JSONLinesBody, &schema.Schema{Types: schema.Array, Items: s, Description: "Each item is sent as one line."}
	}
	return toolspec.TextBody, s
}

func isBinaryEncoding(mediaType string) bool {
	return slices.ContainsFunc([]string{"octet-stream", "proto", "msgpack", "cbor", "avro", "thrift", "bson", "zip", "tar", "pdf"},
		func(word string) bool { return strings.Contains(mediaType, word) })
}

func takesFiles(s *schema.Schema) bool {
	return slices.ContainsFunc(s.Fields(), func(p schema.Property) bool { return p.Schema.TakesFile() })
}
