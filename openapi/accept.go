package openapi

import (
	"mime"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// maxAccepted bounds the media types in an Accept header.
const maxAccepted = 8

// accept returns the Accept header for an operation that does not answer in plain JSON, and otherwise "".
// A vendor's JSON is asked for by name, since the name is often how a server chooses the API's version.
func (d *description) accept(op *operation, body *toolspec.Body) string {
	declared := d.answerTypes(op)
	if slices.Contains(declared, jsonType) && !declaresAccept(op) {
		return ""
	}
	if asked := d.askedType(op); asked != "" {
		declared = []string{asked}
	}
	if slices.ContainsFunc(declared, isPlainJSON) {
		return ""
	}
	var json, others []string
	for _, mediaType := range declared {
		switch {
		case !isAcceptable(mediaType), slices.Contains(json, mediaType), slices.Contains(others, mediaType):
		case len(json)+len(others) == maxAccepted:
		case kindOf(mediaType) != toolspec.JSONBody:
			others = append(others, mediaType)
		case body != nil && body.MediaType == mediaType: // Both halves of a call are of one version.
			json = slices.Insert(json, 0, mediaType)
		default:
			json = append(json, mediaType)
		}
	}
	if json == nil && others != nil {
		return strings.Join(others, ", ") + ", */*;q=0.8" // A failure is mostly told in JSON.
	}
	for _, mediaType := range others {
		json = append(json, mediaType+";q=0.8")
	}
	return strings.Clone(strings.Join(json, ", "))
}

// answerTypes lists the media types of an operation's successful answers.
func (d *description) answerTypes(op *operation) []string {
	if d.swagger {
		return texts(op.produces)
	}
	var types []string
	var fallback document.Node
	add := func(response document.Node) {
		response, _ = d.answers.Refs.Follow(response) // What cannot be followed declares nothing.
		for mediaType := range response.Get("content").Members() {
			types = append(types, strings.TrimSpace(mediaType))
		}
	}
	responses, _ := d.answers.Refs.Follow(op.responses)
	succeeds := false
	for status, response := range responses.Members() {
		if strings.HasPrefix(status, "2") {
			succeeds = true
			add(response)
		} else if status == "default" {
			fallback = response
		}
	}
	if !succeeds {
		add(fallback)
	}
	return types
}

func isAcceptParameter(p *parameter) bool {
	return p.In == inHeader && strings.EqualFold(p.Name, "Accept")
}

func declaresAccept(op *operation) bool { return slices.ContainsFunc(op.parameters, isAcceptParameter) }

// askedType returns the kind of JSON that a parameter named Accept has as its default or its only value.
func (d *description) askedType(op *operation) string {
	i := slices.IndexFunc(op.parameters, isAcceptParameter)
	if i < 0 {
		return ""
	}
	n, _ := d.refs.Follow(op.parameters[i].schema) // One that cannot be followed has no value.
	value := n.Get("const").Text() + n.Get("default").Text()
	if listed := texts(n.Get("enum")); len(listed) == 1 {
		value = listed[0]
	}
	if kindOf(value) != toolspec.JSONBody || !isAcceptable(value) {
		return ""
	}
	return value
}

// isPlainJSON reports whether the usual header, which prefers JSON and takes anything, asks for this type.
func isPlainJSON(mediaType string) bool {
	name := wire.Essence(mediaType)
	if name != jsonType {
		return name == "*/*" || name == "application/*"
	}
	_, parameters, _ := mime.ParseMediaType(mediaType) // Those that cannot be read are none.
	delete(parameters, "charset")
	return len(parameters) == 0
}

func isAcceptable(mediaType string) bool {
	name, _, err := mime.ParseMediaType(mediaType)
	isPattern := strings.Contains(name, "*") && !strings.HasSuffix(name, "/*")
	return err == nil && strings.Contains(name, "/") && !isPattern && httpguts.ValidHeaderFieldValue(mediaType)
}
