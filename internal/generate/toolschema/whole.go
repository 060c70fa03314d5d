package toolschema

import (
	"math/big"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// AppendInputs appends a call's inputs as compact JSON. A number such as 42.0 or 1e3 becomes plain digits where
// the schema takes only integers: JSON Schema calls it an integer and models write it, but servers refuse it.
func AppendInputs(dst, schema []byte, inputs document.Node) []byte {
	if !holdsDecimalInteger(inputs) {
		return inputs.AppendJSON(dst)
	}
	root, _ := Parse("schema", schema) // One that cannot be read asks for no integer.
	return appendWithDigits(dst, NewPosition(root), inputs, map[*Position]bool{})
}

// KeepsInputs reports whether [AppendInputs] is sure to write a whole document as it was read.
func KeepsInputs(inputs document.Node) bool {
	return inputs.Document().IsCompact() && !holdsDecimalInteger(inputs)
}

func holdsDecimalInteger(value document.Node) bool {
	if value.Kind() == document.Number {
		return isWholeButNotDigits(value.Text())
	}
	for item := range value.Items() {
		if holdsDecimalInteger(item) {
			return true
		}
	}
	for _, member := range value.Written() {
		if holdsDecimalInteger(member) {
			return true
		}
	}
	return false
}

// appendWithDigits remembers in onlyIntegers what it has learned of each position.
func appendWithDigits(dst []byte, p *Position, value document.Node, onlyIntegers map[*Position]bool) []byte {
	switch {
	case p == nil:
	case value.Kind() == document.Object:
		dst = append(dst, '{')
		for name, member := range value.Members() {
			dst = document.AppendKey(dst, name)
			if member.Kind() >= document.Array || holdsDecimalInteger(member) {
				dst = appendWithDigits(dst, p.Member(name), member, onlyIntegers)
			} else {
				dst = member.AppendJSON(dst)
			}
		}
		return append(dst, '}')
	case value.Kind() == document.Array:
		dst = append(dst, '[')
		for item := range value.Items() {
			dst = appendWithDigits(document.AppendComma(dst), p.Item(), item, onlyIntegers)
		}
		return append(dst, ']')
	case holdsDecimalInteger(value):
		if _, known := onlyIntegers[p]; !known {
			onlyIntegers[p] = p.takesOnlyIntegers()
		}
		if onlyIntegers[p] {
			return appendDigits(dst, value.Text())
		}
	}
	return value.AppendJSON(dst)
}

func (p *Position) takesOnlyIntegers() bool {
	takesFractions := func(schema document.Node) bool {
		return slices.Contains(declaredTypes(schema.Get("type")), "number")
	}
	return slices.ContainsFunc(p.schemas, takesOnlyIntegers) && !slices.ContainsFunc(p.schemas, takesFractions)
}

// appendDigits appends a whole number exactly. One too large for any server's integer stays as it is written.
func appendDigits(dst []byte, number string) []byte {
	const mostBits = 128
	exact, ok := new(big.Rat).SetString(number)
	if !ok || !exact.IsInt() || exact.Num().BitLen() > mostBits {
		return append(dst, number...)
	}
	return exact.Num().Append(dst, 10)
}
