package condition

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// Findings says where a condition and a tool's schema disagree. Paths start at an input.
type Findings struct {
	// Unknown holds the inputs and properties that the tool does not have.
	Unknown []diagnostic.Diagnostic
	// Unmeetable holds those of which the condition asks a type that they never have.
	Unmeetable []diagnostic.Diagnostic
}

// Compare holds the condition against the root of a tool's input schema.
func (c *Condition) Compare(inputSchema document.Node) Findings {
	var f Findings
	f.compareProperties(c.root, toolschema.ValueOf(inputSchema).Fields(), nil)
	return f
}

func (f *Findings) compareProperties(r *rule, fields []toolschema.Field, path []string) {
	for _, p := range r.properties {
		at := under(path, p.name)
		if path != nil {
			at = under(under(path, "properties"), p.name)
		}
		i := slices.IndexFunc(fields, func(field toolschema.Field) bool { return field.Name == p.name })
		if i >= 0 {
			f.compareType(p.rule, fields[i].Types, at)
			f.compareInside(p.rule, fields[i].Fields(), at)
		} else {
			f.Unknown = append(f.Unknown, unknown(p.name, fields, at))
		}
	}
}

// compareInside takes the fields of an object, or of a list's objects. One that declares none may have any.
func (f *Findings) compareInside(r *rule, fields []toolschema.Field, path []string) {
	if r == nil || len(fields) == 0 {
		return
	}
	f.compareProperties(r, fields, path)
	f.compareInside(r.items, fields, under(path, "items"))
	f.compareInside(r.contains, fields, under(path, "contains"))
	for i, part := range r.anyOf {
		f.compareInside(part, fields, under(under(path, "anyOf"), strconv.Itoa(i)))
	}
	for i, part := range r.allOf {
		f.compareInside(part, fields, under(under(path, "allOf"), strconv.Itoa(i)))
	}
}

func (f *Findings) compareType(r *rule, types []string, path []string) {
	var takes kinds
	for _, name := range types {
		takes |= kindNamed(name)
	}
	if takes != 0 && takes&r.types == 0 {
		message := fmt.Sprintf("asks for %s, but the input takes %s", r.types, takes)
		f.Unmeetable = append(f.Unmeetable, diagnostic.Diagnostic{Code: diagnostic.WrongType, Path: path, Message: message})
	}
}

func unknown(name string, fields []toolschema.Field, path []string) diagnostic.Diagnostic {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	allowed := strings.Join(names, ", ") + naming.Suggest(name, names)
	message := "unknown property; the properties here are " + allowed
	if len(fields) == 0 {
		message = "unknown input; the tool takes none"
	} else if len(path) == 1 {
		message = "unknown input; the tool takes " + allowed
	}
	return diagnostic.Diagnostic{Code: diagnostic.UnknownKey, Path: path, Message: message}
}
