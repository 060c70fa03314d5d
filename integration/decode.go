package integration

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/naming"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/openapi"
)

// A decoder fills a Definition from a tree. The Go types are the one statement
// of a definition's shape: the published JSON Schema is made from them too.
type decoder struct{ problems []Problem }

func decodeDefinition(doc *document.Document) (*Definition, error) {
	def := &Definition{base: doc.URL, written: doc.Root()}
	var d decoder
	d.decode(doc.Root(), reflect.ValueOf(def).Elem(), nil)
	misshapen := d.problems
	for _, p := range def.problems() {
		// A value that could not be read is not also reported as missing.
		if !slices.ContainsFunc(misshapen, func(m Problem) bool { return isPrefix(m.Path, p.Path) || p.Path == nil }) {
			d.problems = append(d.problems, p)
		}
	}
	if err := refusal(d.problems); err != nil {
		return nil, err
	}
	return def, nil
}

func isPrefix(prefix, path []string) bool {
	return len(prefix) <= len(path) && slices.Equal(prefix, path[:len(prefix)])
}

func (d *decoder) fail(n document.Node, path []string, format string, args ...any) {
	d.problems = append(d.problems, Problem{n.Document().Name, n.Line(), slices.Clone(path), fmt.Sprintf(format, args...)})
}

func (d *decoder) is(n document.Node, want document.Kind, path []string) bool {
	if n.Kind() != want {
		d.fail(n, path, "must be %s, not %s", want, n.Kind())
	}
	return n.Kind() == want
}

func (d *decoder) decode(n document.Node, v reflect.Value, path []string) {
	switch target := v.Addr().Interface().(type) {
	case *json.RawMessage:
		*target = n.AppendJSON(nil)
	case *approvaldefaults.Override:
		d.decodeOverride(n, target, path)
	case *string:
		// In YAML, people leave the quotes off a version, a year or a header's true.
		isHeader := len(path) > 1 && path[len(path)-2] == "headers"
		if n.Unquoted() && (n.Kind() == document.Number || isHeader) || d.is(n, document.String, path) {
			*target = strings.Clone(n.Text())
		}
	case *bool:
		*target = d.is(n, document.Bool, path) && n.True()
	case *int:
		if d.is(n, document.Number, path) {
			number, _ := document.JSONNumber(n.Text())
			var err error
			if *target, err = strconv.Atoi(strings.TrimSuffix(number, ".0")); err != nil {
				d.fail(n, path, "must be a whole number, not %s", n.Text())
			}
		}
	default:
		d.decodeContainer(n, v, path)
	}
}

func (d *decoder) decodeContainer(n document.Node, v reflect.Value, path []string) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem(), path)
	case reflect.Slice:
		if !d.is(n, document.Array, path) {
			return
		}
		for item := range n.Items() {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			d.decode(item, v.Index(v.Len()-1), append(path, strconv.Itoa(v.Len()-1)))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		d.members(n, path, func(key string, member document.Node) {
			if member.Given() {
				value := reflect.New(v.Type().Elem()).Elem()
				d.decode(member, value, append(path, key))
				v.SetMapIndex(reflect.ValueOf(strings.Clone(key)), value)
			}
		})
	default:
		d.decodeStruct(n, v, path)
	}
}

func (d *decoder) members(n document.Node, path []string, each func(key string, member document.Node)) {
	if !d.is(n, document.Object, path) {
		return
	}
	first := map[string]document.Node{}
	for key, member := range n.Written() {
		if earlier, again := first[key]; again {
			d.fail(member, append(path, key), "is given twice; the first is on line %d", earlier.Line())
			continue
		}
		first[key] = member
		each(key, member)
	}
}

func (d *decoder) decodeStruct(n document.Node, v reflect.Value, path []string) {
	var keys []string
	fields := map[string]reflect.StructField{}
	for field := range v.Type().Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			if fields[key] = field; key != "$schema" {
				keys = append(keys, key)
			}
		}
	}
	d.members(n, path, func(key string, member document.Node) {
		switch field, known := fields[key]; {
		case !known && v.Type() == reflect.TypeFor[mcp.Settings]() && (key == "command" || key == "args"):
			d.fail(member, append(path, key), "is for a local server: %v", mcp.ErrTransport)
		case !known && naming.Suggest(key, keys) != "":
			d.fail(member, append(path, key), "unknown key%s", naming.Suggest(key, keys))
		case !known:
			d.fail(member, append(path, key), "unknown key; the keys here are %s", strings.Join(keys, ", "))
		case !member.Given():
		case field.Tag.Get("takes") == "object" && member.Kind() == document.Object && v.Type() == reflect.TypeFor[openapi.Settings]():
			v.FieldByIndex(field.Index).SetString(member.Standalone()) // as it would be read from a file of its own
		case field.Tag.Get("takes") == "object" && member.Kind() == document.Object:
			v.FieldByIndex(field.Index).SetString(string(member.AppendJSON(nil)))
		default:
			d.decode(member, v.FieldByIndex(field.Index), append(path, key))
		}
	})
}

func (d *decoder) decodeOverride(n document.Node, o *approvaldefaults.Override, path []string) {
	switch n.Kind() {
	case document.Bool:
		o.Free = !n.True()
	case document.Object:
		var reason struct {
			Because string `json:"because"`
		}
		before := len(d.problems)
		d.decodeStruct(n, reflect.ValueOf(&reason).Elem(), path)
		if o.Because = strings.TrimSpace(reason.Because); o.Because == "" && len(d.problems) == before {
			d.fail(n, append(path, "because"), emptyReason)
		}
	default:
		d.fail(n, path, "must be true, false or {because: REASON}, not %s", n.AppendJSON(nil))
	}
}
