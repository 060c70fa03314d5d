package openapi

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A corrector keeps an operation's binding in step with a definition's corrections.
type corrector struct {
	*description
	op      *operation
	binding *toolspec.HTTP
}

func (r *corrector) TakesFiles(in toolspec.Location) bool {
	body := r.binding.Body
	switch {
	case body == nil:
		return false
	case body.Kind == toolspec.FileBody:
		return in == toolspec.InWholeBody
	}
	return body.Kind == toolspec.MultipartBody && (in == toolspec.InBody || in == toolspec.InWholeBody)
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
		if c.Optional {
			return errors.New("it is part of the path, so it needs a value")
		}
	case toolspec.InWholeBody:
		return r.correctWholeBody(c.Input)
	case toolspec.InBody:
		c.Input.Place.File = r.markFile(c.Input.Place.Name, c.Input.Schema.TakesFile())
	default:
	}
	if c.Optional || c.Input.Required || c.Placed() {
		described := *c.Input.Schema.Resolved()
		if text, noted := strings.CutSuffix(described.Description, neededWithBody); noted {
			described.Description = strings.TrimSpace(text)
			c.Input.Schema = &described
		}
	}
	return nil
}

// neededWithBody ends the description of a required property of an optional body.
const neededWithBody = "Required if any input of the body is given."

// place makes room for an input that the description does not have there.
func (r *corrector) place(p toolspec.Place) error {
	asParameter := &parameter{Parameter: openapi3.Parameter{In: string(p.In), Name: p.Name}}
	switch {
	case egress.MethodOverride(p.Name):
		return errors.New("it would let a caller change the request's method")
	case p.In == toolspec.InBody:
		return r.placeInBody()
	case p.In == toolspec.InPath:
		return fmt.Errorf("its path, %s, has no such variable", r.binding.Path)
	case p.In != toolspec.InQuery && p.In != toolspec.InHeader && p.In != toolspec.InCookie:
		return errors.New("an OpenAPI operation takes inputs in: query, header, cookie or body")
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
	_, query, _ := strings.Cut(template, "?")
	fixed, _ := url.ParseQuery(query) // It keeps the pairs that it can read.
	for other := range fixed {
		if collide(name, other) {
			return true
		}
	}
	return false
}

func (r *corrector) placeInBody() error {
	body := r.binding.Body
	switch {
	case body == nil && (r.binding.Method == http.MethodHead || r.binding.Method == http.MethodTrace):
		return fmt.Errorf("a %s request has no body", r.binding.Method)
	case body == nil:
		r.binding.Body = &toolspec.Body{Kind: toolspec.JSONBody, MediaType: jsonType}
	case body.Kind != toolspec.JSONBody && body.Kind != toolspec.FormBody && body.Kind != toolspec.MultipartBody:
		return fmt.Errorf("its body is sent as %s, which has no fields; choose another with mediaType", body.MediaType)
	}
	return nil
}

func (r *corrector) correctWholeBody(in *source.Input) error {
	body := r.binding.Body
	body.Required = in.Required
	s := in.Schema.Resolved()
	switch {
	case body.Kind == toolspec.FileBody && !s.IsFile():
		return fmt.Errorf("its body is a file, sent as %s; choose another with mediaType", body.MediaType)
	case body.Kind == toolspec.MultipartBody:
		r.markFile(otherFields, s.Additional != nil && s.Additional.TakesFile())
		files := map[string]bool{}
		for _, p := range s.Fields() {
			files[p.Name] = files[p.Name] || p.Schema.TakesFile()
			r.markFile(p.Name, files[p.Name])
		}
	}
	return nil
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
