package integration

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/generate/decode"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/mcp"
)

// A decoder fills a Definition from a tree. The Go types are the one statement
// of a definition's shape: the published JSON Schema is made from them too.
type decoder struct{ decode.Decoder }

func decodeDefinition(doc *document.Document) (*Definition, error) {
	def := &Definition{base: doc.URL, written: doc.Root()}
	var d decoder
	d.Special, d.Unknown = d.special, localServerKey
	d.Decode(doc.Root(), reflect.ValueOf(def).Elem(), nil)
	var problems []Problem
	for _, p := range d.Problems {
		problems = append(problems, p)
	}
	problems = append(problems, slices.DeleteFunc(def.problems(), func(p Problem) bool { return d.Covers(p.Path) })...)
	if err := refusal(problems); err != nil {
		return nil, err
	}
	return def, nil
}

func localServerKey(in reflect.Type, key string) string {
	if in == reflect.TypeFor[mcp.Settings]() && (key == "command" || key == "args") {
		return fmt.Sprintf("is for a local server: %v", mcp.ErrTransport)
	}
	return ""
}

func (d *decoder) special(n document.Node, v reflect.Value, path []string) bool {
	switch override, isOverride := v.Addr().Interface().(*approvaldefaults.Override); {
	case isOverride:
		d.decodeOverride(n, override, path)
	case v.Kind() == reflect.String && n.Unquoted() && len(path) > 1 && path[len(path)-2] == "headers":
		v.SetString(strings.Clone(n.Text())) // people leave the quotes off a header's true
	case n.Kind() == document.Object && slices.Equal(path, []string{"openapi", "document"}):
		v.SetString(n.Standalone()) // as it would be read from a file of its own
	default:
		return false
	}
	return true
}

func (d *decoder) decodeOverride(n document.Node, o *approvaldefaults.Override, path []string) {
	switch n.Kind() {
	case document.Bool:
		o.Free = !n.True()
	case document.Object:
		var reason struct {
			Because string `json:"because"`
		}
		before := len(d.Problems)
		d.Decode(n, reflect.ValueOf(&reason).Elem(), path)
		if o.Because = strings.TrimSpace(reason.Because); o.Because == "" && len(d.Problems) == before {
			d.Fail(n, append(path, "because"), emptyReason)
		}
	default:
		d.Fail(n, path, "must be true, false or {because: REASON}, not %s", n.AppendJSON(nil))
	}
}
