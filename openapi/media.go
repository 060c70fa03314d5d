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
	// withFiles is the multipart type in which a JSON body goes when a call gives a file.
	withFiles string
	// onlyWithFiles names the fields, other than files, that only that type has.
	onlyWithFiles []string
}

// hasParts reports whether the body is, or can become, a multipart one.
func (c choice) hasParts() bool { return c.kind == toolspec.MultipartBody || c.withFiles != "" }

// chooseMedia picks the media type that a model fills in best: JSON, a form,
// text, then a file.
func (d *description) chooseMedia(op *operation) choice {
	best := slices.MinFunc(op.body.content, func(a, b media) int {
		return cmp.Compare(d.rankMedia(op, a), d.rankMedia(op, b))
	})
	c := d.choiceOf(op, best)
	if c.kind == toolspec.JSONBody && len(op.body.content) > 1 {
		return d.allowFiles(op, c)
	}
	return c
}

// choiceOf settles how a body is sent in one of its media types, and reads its schema for that.
func (d *description) choiceOf(op *operation, m media) choice {
	c := choice{media: m, kind: kindOf(m.mediaType)}
	switch {
	case op.body.fields != nil:
		c.schema = d.formSchema(op.body.fields)
	case c.kind == toolspec.JSONBody || c.kind == toolspec.FormBody:
		c.schema = d.schemas.Read(m.schema)
	default:
		c.schema = d.fileSchemas.Read(m.schema)
	}
	name := wire.Essence(m.mediaType)
	resolved := c.schema.Resolved()
	switch {
	case c.kind == toolspec.JSONBody && resolved.IsBinary():
		// The bytes are the body. Swagger's default for the whole API says nothing of what they are.
		c.kind = toolspec.FileBody
		c.mediaType = jsonType
		if op.body.inheritsTypes {
			c.mediaType = bytesType
		} else if !isRange(name) {
			c.mediaType = m.mediaType
		}
	case c.kind == toolspec.JSONLinesBody:
		c.kind, c.schema = d.lines(m)
	case isRange(name):
		d.settleWildcard(&c, name)
	case c.kind == toolspec.FileBody && len(resolved.Properties) > 0 && mayBeJSON(name):
		// It is a type of the vendor's own, whose schema describes JSON.
		c.kind = toolspec.JSONBody
		c.schema = d.schemas.Read(m.schema)
	}
	switch {
	case c.kind == toolspec.JSONBody && !op.body.chosen && d.isMislabelledUpload(op, c):
		return d.choiceOf(op, media{mediaType: multipartType, schema: m.schema})
	case c.kind == toolspec.JSONBody:
		c.schema = d.patchSchema(op, c)
	case resolved.IsFile():
		c.kind = toolspec.FileBody
	case c.kind == toolspec.MultipartBody && op.body.fields == nil:
		c.schema = d.partSchemas(c)
	}
	return c
}

// isRange reports whether a media type's name stands for several, or for none in particular.
func isRange(name string) bool { return strings.Contains(name, "*") || !strings.Contains(name, "/") }

// The ranks of a body's media types. The lowest is the best.
const (
	rankStrategicPatch = iota
	rankFittingPatch
	rankJSON
	rankOtherJSON
	rankPatchWithoutSchema
	rankJSONWithoutSchema
	rankOtherJSONWithoutSchema
	rankUpload
	rankJSONRange
	rankUnfittingPatch
	rankForm
	rankMultipart
	rankLines
	rankText
	rankFile
	rankJSONFile
)

func (d *description) rankMedia(op *operation, m media) int {
	switch kindOf(m.mediaType) {
	case toolspec.JSONBody:
		return d.rankJSON(op, m)
	case toolspec.FormBody:
		return rankForm
	case toolspec.MultipartBody:
		if takesFiles(d.choiceOf(op, m).schema) {
			return rankUpload // A URL-encoded form cannot carry files.
		}
		return rankMultipart
	case toolspec.JSONLinesBody:
		return rankLines
	case toolspec.TextBody:
		return rankText
	default:
		return rankFile
	}
}

func (d *description) rankJSON(op *operation, m media) int {
	name := wire.Essence(m.mediaType)
	if rank, ranked := d.rankPatch(op, m); ranked {
		return rank
	}
	rank := rankJSON
	switch {
	case d.schemas.Read(m.schema).Resolved().IsBinary():
		return rankJSONFile
	case strings.Contains(name, "*"):
		return rankJSONRange
	case !m.schema.Given(): // Only a schema gives inputs.
		rank = rankJSONWithoutSchema
	}
	if name != jsonType {
		rank++
	}
	return rank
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
