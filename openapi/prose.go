package openapi

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
)

// This file carries to the model what a description says beside its schemas.

// exampleOf returns the first example that one of these parameters or media types has.
func (d *description) exampleOf(holders ...document.Node) document.Node {
	for _, holder := range holders {
		for key, value := range holder.Members() {
			if key == "example" || key == "x-example" {
				return value
			}
			if key == "examples" || key == "x-examples" {
				if example := d.firstExample(value); example.Given() {
					return example
				}
			}
		}
	}
	return document.Node{}
}

// firstExample reads a map of named examples, or a list of values.
func (d *description) firstExample(examples document.Node) document.Node {
	for item := range examples.Items() {
		return item
	}
	for name, written := range examples.Members() {
		if strings.Contains(name, "/") && !written.Get("value").Given() {
			return written // Swagger 2 keeps values by their media types.
		}
		example, _ := d.answers.Refs.Follow(written) // An example is not worth a fetch.
		for _, key := range [...]string{"value", "dataValue"} {
			if value := example.Get(key); value.Given() {
				return value
			}
		}
	}
	return document.Node{}
}

// tellOfNames keeps in its description each name that an alias cannot spell.
func tellOfNames(inputs []source.Input) {
	for i := range inputs {
		if in := &inputs[i]; naming.AliasLoses(in.Name) {
			in.Schema = in.Schema.Described(schema.Named(in.Name, in.Schema.Resolved().Description))
		}
	}
}

// textNote says how to write a body that is text.
func (d *description) textNote(c choice) string {
	name := wire.Essence(c.mediaType)
	note := "The body, as " + name + " text."
	if strings.HasSuffix(name, "xml") {
		if shape := d.schemas.XMLShape(c.media.schema); shape != "" {
			return note + " Its elements: " + shape
		}
	} else if shape := d.schemas.Shape(c.media.schema); strings.Contains(shape, "{") {
		return note + " It holds " + shape
	}
	target, _ := d.answers.Refs.Follow(c.media.schema) // An example is not worth a fetch.
	return schema.Sentences(note, schema.ExampleText(d.exampleOf(c.node, target)))
}

const (
	// maxBodyNote bounds what is told of a body whose properties are inputs, in characters.
	maxBodyNote = 500
	// descriptionRoom is a little less than a tool's description holds.
	descriptionRoom = 1000
)

// tellOfBody adds what is said of a body as a whole to the operation's description, since no input stands
// for that body. If the description has no room, the first of the body's inputs carries it.
func tellOfBody(op *operation, c choice, inputs []source.Input) {
	told := patchNote(c.mediaType)
	for _, note := range [...]string{op.body.Description, c.schema.Resolved().Description} {
		if note != "" && addsWords(note, op.Summary, op.Description, op.path, c.media.schema.Get("$ref").Text(), told) {
			told = schema.Sentences(told, note)
		}
	}
	if told == "" {
		return
	}
	told = "The body: " + schema.Clip(told, maxBodyNote)
	size := utf8.RuneCountInString(op.Summary) + utf8.RuneCountInString(op.Description) + utf8.RuneCountInString(told)
	switch {
	case op.Summary == "" && op.Description == "":
		op.Description = op.method + " " + op.path + "\n\n" + told
	case op.Description == "" && size <= descriptionRoom:
		op.Description = told
	case size <= descriptionRoom:
		op.Description += "\n\n" + told
	case len(inputs) > 0:
		first := inputs[0].Schema
		inputs[0].Schema = first.Described(strings.TrimSpace(first.Resolved().Description + "\n\n" + told))
	}
}

// addsWords reports whether a note says more than the known texts, and than that there is a body.
func addsWords(note string, known ...string) bool {
	filler := []string{
		"a", "an", "the", "of", "for", "to", "be", "that", "is", "this", "new", "request", "body", "payload", "object",
		"data", "json", "input", "model", "schema", "entity", "parameters", "params", "property", "properties", "value",
		"values", "action", "navigation", "ref", "details", "information", "optional", "required", "serializer",
		"dto", "represents", "defines", "contains", "operation", "resource", "message", "code", "used", "in", "with",
	}
	said := ""
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(schema.Clip(note, maxBodyNote)), isBreak) {
		if slices.Contains(filler, word) {
			continue
		}
		if said == "" {
			said = strings.ToLower(strings.Join(known, " "))
		}
		if !strings.Contains(said, word) {
			return true
		}
	}
	return false
}
