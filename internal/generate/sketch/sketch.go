// Package sketch writes the one-line notation that tells a model what an answer holds:
//
//	{id: integer, tags?: [string], owner: {login: string, …} | null}
//
// Descriptions, GraphQL selections and real answers are all sketched with it.
package sketch

import "strings"

const (
	// Any stands for a value of which nothing is known.
	Any = "any"
	// More stands for what was left out.
	More = "…"

	or = " | "
)

// Writer builds one sketch. The zero value is ready to use, and has no limit.
type Writer struct {
	// Limit is the length in bytes past which no further member or alternative is begun.
	Limit int

	text strings.Builder
}

// String returns what has been written.
func (w *Writer) String() string { return w.text.String() }

// Value writes a type's name, or a sketch that is finished.
func (w *Writer) Value(text string) { w.text.WriteString(text) }

// BeginObject starts an object. Each of its members is a call to Member, and then a value.
func (w *Writer) BeginObject() { w.text.WriteByte('{') }

// EndObject ends the object that was begun last.
func (w *Writer) EndObject() { w.text.WriteByte('}') }

// BeginList starts a list. One value follows, which stands for each item.
func (w *Writer) BeginList() { w.text.WriteByte('[') }

// EndList ends the list that was begun last.
func (w *Writer) EndList() { w.text.WriteByte(']') }

// Member writes a member's key. Past the limit it writes [More] in its place and
// reports false, and the caller must then end the object.
func (w *Writer) Member(key string, optional bool) bool {
	w.separateMembers()
	if w.truncated() {
		return false
	}
	w.text.WriteString(key)
	if optional {
		w.text.WriteByte('?')
	}
	w.text.WriteString(": ")
	return true
}

// MoreMembers says that an object has members which are not written.
func (w *Writer) MoreMembers() {
	w.separateMembers()
	w.text.WriteString(More)
}

// Or starts a further alternative for the value before it. Past the limit it
// writes [More] in its place and reports false.
func (w *Writer) Or() bool {
	w.text.WriteString(or)
	return !w.truncated()
}

func (w *Writer) separateMembers() {
	if !strings.HasSuffix(w.text.String(), "{") {
		w.text.WriteString(", ")
	}
}

// truncated writes More if the text is past the limit, and reports whether it did.
func (w *Writer) truncated() bool {
	if w.Limit == 0 || w.text.Len() <= w.Limit {
		return false
	}
	w.text.WriteString(More)
	return true
}

// List returns the sketch of a list, given that of its items.
func List(item string) string { return "[" + item + "]" }

// Either joins the sketches of alternatives.
func Either(alternatives []string) string { return strings.Join(alternatives, or) }
