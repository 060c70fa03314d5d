package toolspec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// appendJSON appends the tool as its struct tags say, on one line. Reflection
// would take a third of a large run, so the members that most tools have are
// written directly. A test holds the two to the same bytes.
func (t *Tool) appendJSON(dst []byte) ([]byte, error) {
	if len(t.InputSchema) == 0 {
		return dst, fmt.Errorf("tool %q has no input schema", t.Name)
	}
	if cap(dst)-len(dst) < len(t.InputSchema) { // The steps of append are small, and each leaves garbage behind.
		dst = slices.Grow(dst, len(dst)+2*len(t.InputSchema))
	}
	e := encoder{out: append(dst, '{')}
	e.text("name", t.Name)
	e.text("id", t.ID)
	e.text("description", t.Description)
	e.raw("inputSchema", t.InputSchema)
	e.flag("cut", t.Cut)
	e.boolean("readOnly", t.ReadOnly)
	if t.Approval != nil {
		e.open("approval")
		e.text("because", t.Approval.Because)
		e.raw("unless", t.Approval.Unless)
		e.close()
	}
	e.flag("deprecated", t.Deprecated)
	e.list("tags", t.Tags)
	e.list("keywords", t.Keywords)
	e.list("plainNames", t.PlainNames)
	e.optional("answer", t.Answer)
	e.list("answerHeaders", t.AnswerHeaders)
	byReflection(&e, "links", t.Links, len(t.Links) > 0)
	byReflection(&e, "idSources", t.IDSources, len(t.IDSources) > 0)
	e.list("fields", t.Fields)
	e.list("hide", t.Hide)
	e.security(t.Security)
	byReflection(&e, "pinned", t.Pinned, len(t.Pinned) > 0)
	byReflection(&e, "secretInputs", t.SecretInputs, len(t.SecretInputs) > 0)
	byReflection(&e, "headers", t.Headers, len(t.Headers) > 0)
	byReflection(&e, "auth", t.Auth, t.Auth != nil)
	e.list("sensitive", t.Sensitive)
	e.overlaps(t.Overlaps)
	for _, b := range t.appendSourceBindings(make([]binding, 0, 1)) {
		e.binding(b)
	}
	e.optional("does", t.Does)
	e.list("files", t.Files)
	byReflection(&e, "action", t.Action, t.Action != nil)
	e.close()
	return e.out, e.err
}

type encoder struct {
	out []byte
	err error
}

// binding writes any kind of binding. The kinds that come in their thousands have a faster way.
func (e *encoder) binding(b binding) {
	switch b := b.(type) {
	case *HTTP:
		e.http(b)
	case *GraphQL:
		e.graphQL(b)
	default:
		byReflection(e, b.traits().key, b, true)
	}
}

func (e *encoder) overlaps(overlaps []Overlap) {
	if len(overlaps) == 0 {
		return
	}
	e.out = append(e.key("overlaps"), '[')
	for _, o := range overlaps {
		e.out = append(document.AppendComma(e.out), '{')
		e.text("tool", o.Tool)
		e.optional("method", o.Method)
		e.text("path", o.Path)
		e.list("below", o.Below)
		e.optional("pattern", o.Pattern)
		e.optional("guard", string(o.Guard))
		e.list("hide", o.Hide)
		e.close()
	}
	e.out = append(e.out, ']')
}

func (e *encoder) http(h *HTTP) {
	e.open("http")
	e.text("method", h.Method)
	e.text("path", h.Path)
	e.optional("baseUrl", h.BaseURL)
	e.optional("accept", h.Accept)
	e.places(h.Inputs)
	if b := h.Body; b != nil {
		e.open("body")
		e.text("kind", string(b.Kind))
		e.text("mediaType", b.MediaType)
		e.optional("withFiles", b.WithFiles)
		e.list("onlyWithFiles", b.OnlyWithFiles)
		e.list("accepts", b.Accepts)
		e.flag("required", b.Required)
		if len(b.Fields) > 0 {
			object(e, "fields", b.Fields, e.encoding)
		}
		e.list("readOnly", b.ReadOnly)
		e.raw("rule", b.Rule)
		e.close()
	}
	e.close()
}

func (e *encoder) graphQL(g *GraphQL) {
	e.open("graphql")
	e.text("type", g.Type)
	e.text("field", g.Field)
	e.text("document", g.Document)
	e.optional("url", g.URL)
	e.places(g.Inputs)
	e.optional("result", g.Result)
	if p := g.Page; p != nil {
		e.open("page")
		e.out = strconv.AppendInt(e.key("size"), int64(p.Size), 10)
		e.text("variable", p.Variable)
		e.optional("backward", p.Backward)
		e.close()
	}
	e.close()
}

func (e *encoder) places(places map[string]Place) {
	object(e, "inputs", places, func(p Place) {
		e.text("in", string(p.In))
		e.optional("name", p.Name)
		e.encoding(p.Encoding)
	})
}

func (e *encoder) encoding(c Encoding) {
	e.optional("style", c.Style)
	if c.Explode != nil {
		e.boolean("explode", *c.Explode)
	}
	e.flag("allowReserved", c.AllowReserved)
	e.flag("slashes", c.Slashes)
	e.flag("allowEmpty", c.AllowEmpty)
	e.optional("contentType", c.ContentType)
	e.flag("file", c.File)
}

// object writes a map of objects, sorted by key.
func object[V Place | Encoding](e *encoder, key string, m map[string]V, members func(V)) {
	names := make([]string, 0, 32)
	for name := range m {
		names = append(names, name)
	}
	slices.Sort(names)
	e.open(key)
	for _, name := range names {
		e.out = append(document.AppendKey(e.out, name), '{')
		members(m[name])
		e.close()
	}
	e.close()
}

// byReflection writes a member that few tools have.
func byReflection[V any](e *encoder, key string, value V, present bool) {
	if present {
		text, err := json.Marshal(value, canonical)
		e.raw(key, text)
		e.err = errors.Join(e.err, err)
	}
}

func (e *encoder) key(key string) []byte {
	out := append(document.AppendComma(e.out), '"')
	out = append(out, key...)
	return append(out, '"', ':')
}

func (e *encoder) open(key string) { e.out = append(e.key(key), '{') }

func (e *encoder) close() { e.out = append(e.out, '}') }

func (e *encoder) text(key, value string) { e.out = document.AppendString(e.key(key), value) }

func (e *encoder) boolean(key string, value bool) { e.out = strconv.AppendBool(e.key(key), value) }

func (e *encoder) optional(key, value string) {
	if value != "" {
		e.text(key, value)
	}
}

func (e *encoder) flag(key string, set bool) {
	if set {
		e.boolean(key, true)
	}
}

func (e *encoder) raw(key string, value []byte) {
	if len(value) > 0 {
		e.out = append(e.key(key), value...)
	}
}

func (e *encoder) list(key string, values []string) {
	if len(values) > 0 {
		e.out = document.AppendStrings(e.key(key), values)
	}
}
