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
	case slices.Contains([]string{"ndjson", "jsonl", "jsonlines"}, last), minor == "stream+json",
		strings.HasSuffix(minor, "nd-json"):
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
	m := slices.MinFunc(body.content, func(a, b media) int {
		return cmp.Compare(d.rankMedia(body, a), d.rankMedia(body, b))
	})
	c := choice{media: m, kind: kindOf(m.mediaType)}
	if c.kind == toolspec.JSONBody || c.kind == toolspec.FormBody {
		c.schema = d.schemas.Read(m.schema)
	} else {
		c.schema = d.fileSchemas.Read(m.schema)
	}
	name := wire.Essence(m.mediaType)
	resolved := c.schema.Resolved()
	switch {
	case c.kind == toolspec.JSONBody && d.swagger && resolved.IsBinary():
		// "consumes" is often the whole API's default, and no JSON is made of raw bytes.
		c.kind = toolspec.FileBody
		c.mediaType = bytesType
	case c.kind == toolspec.JSONLinesBody:
		c.kind, c.schema = d.lines(m)
	case strings.Contains(name, "*") || !strings.Contains(name, "/"):
		d.settleWildcard(&c, name)
	case c.kind == toolspec.FileBody && len(resolved.Properties) > 0 && mayBeJSON(name):
		// It is a type of the vendor's own, whose schema describes JSON.
		c.kind = toolspec.JSONBody
		c.schema = d.schemas.Read(m.schema)
	}
	if resolved.IsFile() && c.kind != toolspec.JSONBody {
		c.kind = toolspec.FileBody
	}
	return c
}

// rankMedia orders the media types of a body. The lowest is the best.
func (d *description) rankMedia(body *requestBody, m media) int {
	kind := kindOf(m.mediaType)
	if kind == toolspec.JSONBody && !strings.Contains(m.mediaType, "*") {
		rank := 0
		if wire.Essence(m.mediaType) != jsonType {
			rank++
		}
		if m.schema.Given() { // Only a schema gives inputs.
			rank -= 2
		}
		return rank
	}
	if kind == toolspec.MultipartBody && len(body.content) > 1 && takesFiles(d.fileSchemas.Read(m.schema)) {
		return 2 // A URL-encoded form cannot carry files.
	}
	order := []toolspec.BodyKind{
		toolspec.JSONBody, toolspec.FormBody, toolspec.MultipartBody, toolspec.JSONLinesBody, toolspec.TextBody,
		toolspec.FileBody,
	}
	return 3 + slices.Index(order, kind)
}

// settleWildcard replaces a range of media types, such as text/*, with one that can be sent.
func (d *description) settleWildcard(c *choice, name string) {
	allowsJSON := name == "*/*" || name == "application/*" || !strings.Contains(name, "/")
	structured := c.media.schema.Given() && !c.schema.Resolved().IsFile()
	switch {
	case c.kind == toolspec.MultipartBody:
		c.mediaType = multipartType
	case c.kind == toolspec.TextBody:
		c.mediaType = "text/plain"
	case c.kind == toolspec.JSONBody, allowsJSON && structured:
		c.kind = toolspec.JSONBody
		c.mediaType = jsonType
		c.schema = d.schemas.Read(c.media.schema)
	default:
		c.mediaType = bytesType
	}
}

func mayBeJSON(mediaType string) bool {
	return strings.HasPrefix(mediaType, "application/") && !isBinaryEncoding(mediaType)
}

// lines returns how to take a body of JSON lines: as a list, if the description
// says what a line holds, and as text if not.
func (d *description) lines(m media) (toolspec.BodyKind, *schema.Schema) {
	s := d.schemas.Read(cmp.Or(m.itemSchema, m.schema))
	line := s.Resolved()
	switch {
	case !m.itemSchema.Given() && line.Types&schema.Array != 0:
		return toolspec.JSONLinesBody, s
	case m.itemSchema.Given() || line.Types&schema.Object != 0 || line.Properties != nil || line.AnyOf != nil:
		list := &schema.Schema{Types: schema.Array, Items: s, Description: "Each item is sent as one line."}
		return toolspec.JSONLinesBody, list
	}
	return toolspec.TextBody, s
}

func isBinaryEncoding(mediaType string) bool {
	words := []string{"octet-stream", "proto", "msgpack", "cbor", "avro", "thrift", "bson", "zip", "tar", "pdf"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(mediaType, word) })
}

func takesFiles(s *schema.Schema) bool {
	return slices.ContainsFunc(s.Fields(), func(p schema.Property) bool { return p.Schema.TakesFile() })
}
