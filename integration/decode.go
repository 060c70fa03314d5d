package integration

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/condition"
	"github.com/spotlight-tools/spotlight/internal/generate/decode"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A decoder fills a Definition from a tree. The Go types are the one statement
// of a definition's shape: the published JSON Schema is made from them too.
type decoder struct{ decode.Decoder }

// decodeDefinition reads and checks a definition. checkID is the program's own check of the ID, and may be nil.
func decodeDefinition(doc *document.Document, checkID func(string) error) (*Definition, error) {
	def := &Definition{base: doc.URL, written: doc.Root()}
	var d decoder
	d.Special = d.decodeSpecial
	d.Unknown = explainKey
	d.Decode(doc.Root(), reflect.ValueOf(def).Elem(), nil)
	var problems []Problem
	for _, p := range def.problems(checkID) {
		if !d.Covers(p.Path) {
			problems = append(problems, p)
		}
	}
	if err := refusal(append(problems, d.Problems...)); err != nil {
		return nil, err
	}
	return def, nil
}

// explainKey lets a kind of source word the refusal of a key in its block.
func explainKey(in reflect.Type, key string) string {
	for _, kind := range sourceKinds {
		if kind.settingsType() == in {
			return kind.ExplainKey(key)
		}
	}
	return ""
}

// decodeSpecial reads the values whose Go type does not say how they are written. It reports whether v was one.
func (d *decoder) decodeSpecial(n document.Node, v reflect.Value, path []string) bool {
	override, isOverride := v.Addr().Interface().(*approvaldefaults.Override)
	isHeader := len(path) > 1 && path[len(path)-2] == "headers"
	switch {
	case isOverride:
		d.decodeOverride(n, override, path)
	case isHeader && v.Kind() == reflect.String && n.Unquoted():
		v.SetString(strings.Clone(n.Text())) // People leave the quotes off a header's true.
	case n.Kind() == document.Object && isFileDocument(path):
		v.SetString(n.Standalone())
	default:
		return false
	}
	return true
}

// isFileDocument reports whether path leads to a description that is read as a file of its own would be.
func isFileDocument(path []string) bool {
	if len(path) != 2 || path[1] != "document" {
		return false
	}
	kind := kindNamed(Kind(path[0]))
	return kind != nil && kind.traits.DocumentIsFile
}

func (d *decoder) decodeOverride(n document.Node, o *approvaldefaults.Override, path []string) {
	switch n.Kind() {
	case document.Bool:
		o.Free = !n.True()
	case document.Object:
		d.decodeOverrideObject(n, o, path)
	default:
		d.Refuse(diagnostic.WrongType, n, path, "must be true, false or {because: REASON, unless: CONDITION}, not %s",
			n.AppendJSON(nil))
	}
}

func (d *decoder) decodeOverrideObject(n document.Node, o *approvaldefaults.Override, path []string) {
	var written struct {
		Because string          `json:"because"`
		Unless  json.RawMessage `json:"unless"`
	}
	problemsBefore := len(d.Problems)
	d.Decode(n, reflect.ValueOf(&written).Elem(), path)
	o.Because = strings.TrimSpace(written.Because)
	o.Unless = written.Unless

	unless := n.Get("unless")
	if unless.Kind() == document.Missing {
		if o.Because == "" && len(d.Problems) == problemsBefore {
			d.Refuse(diagnostic.Missing, n, under(path, "because"), emptyReason)
		}
		return
	}
	// Only the tree shows an unless that was left empty, or a key that was given twice.
	_, problems := condition.Read(unless)
	for _, p := range problems {
		p.Path = under(under(path, "unless"), p.Path...)
		d.Problems = append(d.Problems, decode.Placed(p, n.Document().Root()))
	}
}
