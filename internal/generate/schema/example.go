package schema

import (
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

const (
	// maxExample is the longest example that is worth a model's attention.
	maxExample = 120
	// maxSample is the longest example of a value that nothing else describes.
	maxSample = 800
)

// WithExample returns s with an example that is written beside it, as a parameter's is, if that is worth showing.
func (s *Schema) WithExample(example document.Node) *Schema {
	if !example.Given() {
		return s
	}
	shown := *s.Resolved()
	isShortScalar := example.Kind() < document.Array && example.Size() <= maxExample
	if isShortScalar && shown.Types&^Null == Array && shown.Items != nil {
		example = listed(example.Text(), shown.Items.Resolved().Types)
	}
	if example.Kind() == document.Array && shown.Items != nil {
		shown.Items = shown.Items.Resolved()
	}
	before := shown.Examples
	if shown.isBareObject() && takesOtherType(example) != 0 {
		shown.Types |= takesOtherType(example)
		shown.takeExample(example, true)
		return &shown
	}
	shown.takeExample(example, true)
	isSmall := example.Kind() >= document.Array && example.Size() <= maxExample
	if json, fits := typed(example, shown.Types); isSmall && fits && example.Len() > 0 && !shown.listsItems() {
		shown.Examples = "[" + json + "]"
	}
	if shown.Examples == before {
		return s
	}
	with := *s
	with.Examples = shown.Examples
	return &with
}

// listed reads the example of a list that is written as it is sent: one item, or several joined by
// commas. The text of a JSON list counts too. The result is missing if an item has none of the types.
func listed(text string, types Types) document.Node {
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		return parsedText(text)
	}
	list := []byte("[")
	for item := range strings.SplitSeq(text, ",") {
		json, fits := typed(parsedText(quote(strings.TrimSpace(item))), types)
		if !fits || json == `""` {
			return document.Node{}
		}
		list = append(document.AppendComma(list), json...)
	}
	return parsedText(string(list) + "]")
}

func (s *Schema) listsItems() bool { return s.Items != nil && s.Items.Enum != nil }

// takeExample keeps a short scalar. With samples, it also keeps an object or a list whose fields s does not tell.
func (s *Schema) takeExample(example document.Node, samples bool) {
	if !example.Given() || s.Enum != nil {
		return
	}
	if samples && s.saysNoFields() {
		if sample := sampleOf(example, s.Types); sample != "" {
			s.Examples = "[" + sample + "]"
			return
		}
	}
	kind := example.Kind()
	if kind != document.Number && kind != document.String || len(example.Text()) > maxExample {
		return
	}
	json, ok := typed(example, s.Types)
	if ok && json != `""` {
		s.Examples = "[" + json + "]"
	}
}

// saysNoFields reports whether s takes an object, or a list of them, and does not say what is in it.
func (s *Schema) saysNoFields() bool {
	if s.Items != nil {
		return s.Items.saysNoFields()
	}
	takesObject := s.Types == 0 || s.Types&(Object|Array) != 0
	told := s.Ref != nil || s.Properties != nil || s.Closed || s.AnyOf != nil || s.extra != nil
	return takesObject && !told && (s.Additional == nil || s.Additional.saysNoFields())
}

// sampleOf returns an example that has fields as JSON, shortened if it is long, or else "".
func sampleOf(example document.Node, types Types) string {
	if example.Kind() == document.String && types&String == 0 {
		example = parsedText(example.Text()) // Descriptions made from recorded calls hold the body's text.
	}
	if example.Len() == 0 || !holdsObject(example) {
		return ""
	}
	json, fits := typed(example, types)
	for depth := 4; fits && len(json) > maxSample && depth > 0; depth-- {
		json = string(appendShortened(nil, example, depth))
	}
	if !fits || len(json) > 4*maxSample {
		return ""
	}
	return json
}

// parsedText returns the JSON that a string holds. It is missing if the string holds none.
func parsedText(text string) document.Node {
	doc, err := document.ParseJSON("example", text)
	if err != nil {
		return document.Node{}
	}
	return doc.Root()
}

func holdsObject(n document.Node) bool {
	for item := range n.Items() {
		return item.Kind() == document.Object
	}
	return n.Kind() == document.Object
}

// appendShortened writes a value to a depth, with one item of each list and the start of each text.
func appendShortened(out []byte, n document.Node, depth int) []byte {
	const longestText = 30
	switch n.Kind() {
	case document.Object:
		out = append(out, '{')
		for key, value := range n.Members() {
			if depth > 0 {
				out = appendShortened(document.AppendKey(out, key), value, depth-1)
			}
		}
		return append(out, '}')
	case document.Array:
		out = append(out, '[')
		for item := range n.Items() {
			out = appendShortened(out, item, depth)
			break
		}
		return append(out, ']')
	case document.String:
		return document.AppendString(out, Clip(n.Text(), longestText))
	default:
		return n.AppendJSON(out)
	}
}

// ExampleText returns a sentence that shows an example of a body which is text, or "" if it is none.
func ExampleText(example document.Node) string {
	if example.Kind() != document.String || strings.TrimSpace(example.Text()) == "" {
		return ""
	}
	return "For example: " + Clip(Prose(example), maxSample)
}
