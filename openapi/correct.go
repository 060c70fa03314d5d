package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A corrector keeps an operation's binding in step with a definition's corrections.
type corrector struct {
	*description
	op      *operation
	binding *toolspec.HTTP
	// prose is the operation's own description, before a draft added words about its body.
	prose string
	// mediaType is the definition's choice, for a body that a correction adds.
	mediaType string
}

func (r *corrector) TakesFiles(in toolspec.Location) bool {
	body := r.body()
	if body.Kind == toolspec.FileBody {
		return in == toolspec.InWholeBody
	}
	hasParts := body.Kind == toolspec.MultipartBody || body.WithFiles != ""
	return hasParts && (in == toolspec.InBody || in == toolspec.InWholeBody)
}

// body returns the binding's body, or else the one that a correction would add.
func (r *corrector) body() *toolspec.Body {
	if r.binding.Body != nil {
		return r.binding.Body
	}
	mediaType := cmp.Or(r.mediaType, jsonType)
	return &toolspec.Body{Kind: kindOf(mediaType), MediaType: mediaType}
}

func (r *corrector) Correct(c source.Correction) error {
	if c.Placed() {
		if err := r.place(c.Input.Place); err != nil {
			return err
		}
	}
	if body := r.binding.Body; body != nil {
		body.Rule = c.Relax(body.Rule, toolspec.InBody)
	}
	switch c.Input.Place.In {
	case toolspec.InPath:
		c.Input.Place.AllowEmpty = c.Input.Place.AllowEmpty || c.Optional
	case toolspec.InWholeBody:
		return r.correctWholeBody(c.Input)
	case toolspec.InBody:
		c.Input.Place.File = r.markFile(c.Input.Place.Name, c.Input.Schema.TakesFile())
		r.correctReadOnly(jsontext.Pointer("").AppendToken(c.Input.Place.Name), c.Input.Schema)
	default:
	}
	if c.Optional || c.Input.Required || c.Placed() {
		described := *c.Input.Schema.Resolved()
		if before, after, noted := strings.Cut(described.Description, schema.NeededWithBody); noted {
			described.Description = strings.TrimSpace(strings.TrimSpace(before) + after)
			c.Input.Schema = &described
		}
	}
	return nil
}

// place makes room for an input that the description does not have there.
func (r *corrector) place(p toolspec.Place) error {
	asParameter := &parameter{In: string(p.In), Name: p.Name}
	switch {
	case egress.MethodOverride(p.Name):
		return errors.New("it would let a caller change the request's method")
	case p.In == toolspec.InBody, p.In == toolspec.InWholeBody:
		return r.placeInBody(p.In)
	case p.In == toolspec.InPath:
		return fmt.Errorf("its path, %s, has no such variable", r.binding.Path)
	case p.In != toolspec.InQuery && p.In != toolspec.InHeader && p.In != toolspec.InCookie:
		return errors.New("an OpenAPI operation takes inputs in: query, header, cookie, body or whole-body")
	case p.In == toolspec.InHeader && !httpguts.ValidHeaderFieldName(p.Name):
		return errors.New("a header cannot have that name")
	case r.withheld(r.op, asParameter):
		return errors.New("no caller may set it; a credential goes in auth, and a fixed header in headers")
	case p.In == toolspec.InQuery && (fixesQuery(r.binding.Path, p.Name) || fixesQuery(r.binding.BaseURL, p.Name)):
		return errors.New("its URL fixes that parameter, so a caller could turn it into another operation")
	}
	return nil
}

// fixesQuery reports whether a URL's template gives a value to a parameter that a server may take for this one.
func fixesQuery(template, name string) bool {
	for other := range fixedQuery(template) {
		if collide(name, other) {
			return true
		}
	}
	return false
}

func (r *corrector) placeInBody(in toolspec.Location) error {
	body := r.body()
	hasFields := body.Kind == toolspec.JSONBody || body.Kind == toolspec.FormBody || body.Kind == toolspec.MultipartBody
	switch {
	case r.binding.Method == http.MethodHead || r.binding.Method == http.MethodTrace:
		return fmt.Errorf("a %s request has no body", r.binding.Method)
	case in == toolspec.InWholeBody:
		body.Rule = nil // It was about the fields that this input replaces.
	case !hasFields:
		return fmt.Errorf("its body is sent as %s, which has no fields; choose another with mediaType", body.MediaType)
	}
	r.binding.Body = body
	return nil
}

func (r *corrector) correctWholeBody(in *source.Input) error {
	body := r.binding.Body
	body.Required = in.Required
	s := in.Schema.Resolved()
	r.correctReadOnly("", in.Schema)
	in.Place.File = body.Kind == toolspec.FileBody && s.TakesFile()
	switch {
	case body.Kind == toolspec.FileBody && !in.Place.File && s.Types != schema.String:
		return fmt.Errorf("its body is sent as %s, from a file or text; choose another with mediaType", body.MediaType)
	case body.Kind == toolspec.TextBody && s.Types&(schema.Object|schema.Array) != 0:
		return fmt.Errorf("its body is sent as %s, from text; choose another with mediaType", body.MediaType)
	case body.Kind == toolspec.JSONLinesBody && s.Types != schema.Array:
		return fmt.Errorf("its body is sent as %s, from a list; choose another with mediaType", body.MediaType)
	case body.Kind == toolspec.MultipartBody && s.IsFile():
		body.Kind = toolspec.FileBody // It goes as the form's one part.
		in.Place.File = true
	case r.TakesFiles(toolspec.InBody):
		r.markFile(otherFields, s.Additional != nil && s.Additional.TakesFile())
		files := map[string]bool{}
		for _, p := range s.Fields() {
			files[p.Name] = files[p.Name] || p.Schema.TakesFile()
			r.markFile(p.Name, files[p.Name])
		}
	}
	return nil
}

// correctReadOnly finds again what is not sent in a part of the body, which a correction may have given a field.
func (r *corrector) correctReadOnly(at jsontext.Pointer, s *schema.Schema) {
	if r.binding.Method != http.MethodPut {
		return
	}
	body := r.binding.Body
	isWithin := func(pointer string) bool { return at.Contains(jsontext.Pointer(pointer)) }
	body.ReadOnly = append(slices.DeleteFunc(body.ReadOnly, isWithin), r.readOnly.Within(at, s)...)
}

// markFile records whether a field of a multipart body takes files, and returns that.
func (r *corrector) markFile(name string, isFile bool) bool {
	body := r.binding.Body
	field, listed := body.Fields[name]
	if !listed && !isFile && !body.Fields[otherFields].File {
		return false
	}
	if body.Fields == nil {
		body.Fields = map[string]toolspec.Encoding{}
	}
	field.File = isFile
	body.Fields[name] = field
	return isFile
}
