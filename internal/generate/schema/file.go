package schema

import (
	"cmp"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// File returns the schema of an input that is a file.
func File(description string) *Schema {
	if description == "" {
		description = "A file."
	}
	return &Schema{
		Description: description,
		Types:       Object,
		Closed:      true,
		Required:    []string{"base64"},
		Properties: []Property{
			{Name: "filename", Schema: &Schema{Types: String}},
			{Name: "contentType", Schema: &Schema{Types: String}},
			{Name: "base64", Schema: &Schema{
				Types:       String,
				Description: "The file's bytes, in base64.",
				Keywords:    []Keyword{{Name: "contentEncoding", JSON: `"base64"`}},
			}},
		},
		file: true,
	}
}

// OrFile returns s with a file offered where it, or each of its items, takes any
// value. It returns nil if s says what it takes.
func (s *Schema) OrFile() *Schema {
	widened := *s.Resolved()
	either := []*Schema{File(""), {}}
	switch {
	case widened.takesAnything():
		widened.AnyOf = either
	case widened.Types == Array && (widened.Items == nil || widened.Items.Resolved().takesAnything()):
		widened.Items = &Schema{AnyOf: either}
	default:
		return nil
	}
	return &widened
}

func (s *Schema) takesAnything() bool {
	if s.Types != 0 || s.Never || s.hasStructure() {
		return false
	}
	return s.Items == nil && s.extra == nil && len(s.Enum)+len(s.AnyOf) == 0
}

// IsFile reports whether s was made by File.
func (s *Schema) IsFile() bool { return s.file }

// Or returns a schema that takes a value of s or of other. It has other's description, if there is one.
func (s *Schema) Or(other *Schema) *Schema {
	first := *s.Resolved()
	second := *other.Resolved()
	either := &Schema{Description: cmp.Or(second.Description, first.Description), AnyOf: []*Schema{&first, &second}}
	first.Description = ""
	second.Description = ""
	return either
}

// TakesFile reports whether s is a file, a list of files, or has one among its alternatives.
func (s *Schema) TakesFile() bool { return s.takes((*Schema).IsFile, 3, &document.Set[fileSearch]{}) }

// TakesBinary is TakesFile for a schema that was read without files.
func (s *Schema) TakesBinary() bool {
	return s.takes((*Schema).IsBinary, 3, &document.Set[fileSearch]{})
}

// A fileSearch is a shared schema that has been searched to some depth.
type fileSearch struct {
	def  *Def
	hops int
}

func (s *Schema) takes(wanted func(*Schema) bool, hops int, searched *document.Set[fileSearch]) bool {
	if s.Ref != nil && !searched.Add(fileSearch{def: s.Ref, hops: hops}) {
		return false
	}
	s = s.Resolved()
	if found := wanted(s); found || hops == 0 {
		return found
	}
	return s.Items != nil && s.Items.takes(wanted, hops-1, searched) ||
		slices.ContainsFunc(s.AnyOf, func(branch *Schema) bool { return branch.takes(wanted, hops-1, searched) })
}

// IsUnboundedURL reports whether s is a URL of any length.
func (s *Schema) IsUnboundedURL() bool {
	return s.Types&^Null == String && s.keyword("format") == `"uri"` && s.keyword("maxLength") == ""
}

// IsBinary reports whether s describes raw bytes, as OpenAPI 3.0 or 3.1 spells that.
func (s *Schema) IsBinary() bool {
	if s.Types&^(String|Null) != 0 {
		return false
	}
	format := s.keyword("format")
	if format == `"binary"` || format == `"file"` {
		return true
	}
	mediaType := s.keyword("contentMediaType")
	return mediaType != "" && mediaType != `"application/json"` && s.keyword("contentEncoding") == ""
}

func (s *Schema) keyword(name string) string {
	for _, k := range s.Keywords {
		if k.Name == name {
			return k.JSON
		}
	}
	return ""
}
