package graphql

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/naming"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// scalarProse is how much of a custom scalar's description each of its inputs repeats.
const scalarProse = 200

// readScalars takes the schemas that the settings give, and warns of those that name no scalar.
func (in *inputs) readScalars(
	ctx context.Context, scalars map[string]json.RawMessage, r *source.Reader,
) ([]toolspec.Warning, error) {
	in.given = make(map[string]*schema.Schema, len(scalars))
	var warnings []toolspec.Warning
	for _, name := range slices.Sorted(maps.Keys(scalars)) {
		def := in.Types[name]
		if def == nil || def.Kind != ast.Scalar {
			var known []string
			for _, def := range in.order {
				if def.Kind == ast.Scalar {
					known = append(known, def.Name)
				}
			}
			message := fmt.Sprintf("scalars: the schema has no scalar %q%s", name, naming.Suggest(name, known))
			path := []string{"scalars", name}
			warnings = append(warnings, toolspec.Warning{Code: toolspec.Unmatched, Message: message, Path: path})
			continue
		}
		doc, err := r.Parse(ctx, &source.File{Name: "graphql.scalars." + name, Text: string(scalars[name])})
		if err != nil {
			return nil, err
		}
		in.given[name] = (&schema.Reader{Refs: &document.Resolver{Root: doc}, Siblings: true}).Read(doc.Root())
	}
	return warnings, nil
}

// scalar returns a scalar's schema: the one given, or else the table's.
func (in *inputs) scalar(def *ast.Definition) schema.Schema {
	if s := in.given[def.Name]; s != nil {
		return *s
	}
	types, format := knownScalar(def.Name)
	s := schema.Schema{Types: types}
	switch {
	case def.Name == "Int":
		s.Keywords = []schema.Keyword{{Name: "minimum", JSON: "-2147483648"}, {Name: "maximum", JSON: "2147483647"}}
	case format != "":
		s.Keywords = []schema.Keyword{{Name: "format", JSON: `"` + format + `"`}}
	case def.BuiltIn:
	case def.Description == "":
		s.Description = "Type " + def.Name + "."
	default: // Only its name and its description say how it is spelled.
		s.Description = "Type " + def.Name + ": " + schema.Clip(prose(def.Description), scalarProse)
	}
	return s
}

// knownScalar is the table of built-in and common scalars. Where servers differ
// it allows what any of them takes. A scalar that is not in it takes anything.
func knownScalar(name string) (types schema.Types, format string) {
	switch strings.TrimPrefix(strings.ToLower(name), "aws") {
	case "boolean":
		return schema.Boolean, ""
	case "int", "smallint", "short", "positiveint", "negativeint", "nonnegativeint", "nonpositiveint",
		"unsignedint", "safeint", "port":
		return schema.Integer, ""
	case "float", "double", "positivefloat", "negativefloat", "nonnegativefloat", "nonpositivefloat":
		return schema.Number, ""
	case "id", "bigint", "biginteger", "long", "int8", "int64", "uint64", "unsignedint64":
		return schema.String | schema.Integer, ""
	case "decimal", "bigdecimal", "bigfloat", "positivedecimal", "numeric", "float8", "timestamp":
		return schema.String | schema.Number, ""
	case "datetime", "datetimeiso", "datetimeoffset", "iso8601datetime", "precisedatetime", "offsetdatetime",
		"timestamptz":
		return schema.String, "date-time"
	case "localdate", "iso8601date":
		return schema.String, "date"
	case "uuid", "guid":
		return schema.String, "uuid"
	case "uri", "url":
		return schema.String, "uri"
	case "email", "emailaddress":
		return schema.String, "email"
	case "string", "date", "time", "timetz", "localtime", "localdatetime", "cursor", "html", "markdown", "citext",
		"base64", "base64string", "jsonstring", "phone", "phonenumber", "ipaddress", "inet", "color", "hexcolorcode",
		"nonemptystring", "gitobjectid", "gitrefname", "gittimestamp":
		return schema.String, ""
	}
	if strings.HasSuffix(name, "ID") {
		return schema.String | schema.Integer, ""
	}
	return 0, ""
}
