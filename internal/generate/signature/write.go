package signature

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// A detail says how much is written of each field. Each size is in bytes.
type detail struct {
	note int
	// values bounds a list of allowed values, and also a default, a rule and the limits of one type.
	values int
	// names bounds what is told of an object that is not opened.
	names    int
	examples bool
	// isWhole is for the part that was asked for by its path.
	isWhole bool
	// onlyNames is the last resort, for an object of many hundred fields.
	onlyNames bool
}

// details runs from the fullest to the briefest.
func details() []detail {
	return []detail{
		{note: 260, values: 700, names: 60, examples: true},
		{note: 110, values: 250, names: 40},
		{note: 50, values: 120, names: 20},
		{values: 60},
		{onlyNames: true},
	}
}

const (
	// optionalRoom is how much a signature spends on opening objects that a call can do without.
	optionalRoom = 1800
	// usualSize is what it may reach even so, since a tool with few inputs often has its whole body in one of them.
	usualSize = 4500
	// tiny is the size of an object that takes no more room open than closed.
	tiny = 30
	// longestInline is the longest object that is written on one line.
	longestInline = 100
	// longestRule is far past any list of required fields. It only bounds a rule that is left as JSON Schema.
	longestRule = 1500
	// maxOpened bounds the objects that are tried.
	maxOpened = 300
)

// A writer writes one signature.
type writer struct {
	text string
	// more is the path of the first part that was left closed, or else of the first that was shortened.
	more     string
	isClosed bool
}

// inputs writes all the inputs.
func (w *writer) inputs(root *object, room int) {
	size := choose(root, details(), room*3/4)
	open(root.fields, room-size, max(optionalRoom, usualSize-size))
	for _, line := range w.lines(root) {
		w.text += line + "\n"
	}
}

// part writes one field with all that is said of it, and opens it.
func (w *writer) part(f *field, room int) {
	whole := *f
	whole.label = f.path
	full := detail{values: math.MaxInt, names: details()[0].names, isWhole: true}
	room -= len(new(writer).field(&whole, full))
	if len(f.objects) == 1 {
		room -= choose(f.objects[0], details(), room*3/4)
		open(f.objects[0].fields, room, 2*optionalRoom)
	} else {
		open([]*field{{objects: f.objects}}, room, room)
	}
	w.text = w.field(&whole, full) + "\n"
}

// choose opens an object with the fullest of the details that fits in room, or else the last. It returns its size.
func choose(o *object, among []detail, room int) (size int) {
	o.read()
	for i := range among {
		o.detail = &among[i]
		size = 0
		for _, line := range new(writer).lines(o) {
			size += len(line) + len("\n") + 1 + strings.Count(o.path, ".") + strings.Count(o.path, "#")
		}
		if size <= room {
			break
		}
	}
	return size
}

// A candidate is an object that may be opened.
type candidate struct {
	*object
	// isNeeded says that every field on the way to it is required.
	isNeeded bool
}

// details returns those that the object may be written with.
func (c candidate) details() []detail {
	const manyFields = 20
	switch {
	case c.isNeeded && !strings.Contains(c.path, "."):
		return details()[:4] // It is as good as the inputs themselves, which is how GraphQL takes them.
	case c.isNeeded || len(c.read()) > manyFields:
		return details()[1:4]
	}
	return details()[1:3] // Without their notes, a few fields would tell little more than their names.
}

// open opens the objects in some fields and beyond, level by level, while there is room.
// Those that every call needs come first, and the others also have to fit in spare.
func open(fields []*field, room, spare int) {
	opened := map[document.Node]string{}
	queue := appendCandidates(nil, fields, true)
	for tried := 0; len(queue) > 0 && tried < maxOpened; tried++ {
		i := max(slices.IndexFunc(queue, func(c candidate) bool { return c.isNeeded }), 0)
		c := queue[i]
		queue = slices.Delete(queue, i, i+1)
		available := room
		if !c.isNeeded {
			available = min(room, max(spare, tiny))
		}
		size := choose(c.object, c.details(), available)
		earlier, isRepeat := opened[c.form.Definition()]
		switch {
		case isRepeat && size > len(earlier)+len("same as ") && len(earlier) < room:
			c.detail = nil
			c.sameAs = earlier
			room -= len(earlier)
			continue
		case size > available:
			c.detail = nil
			continue
		case c.form.Definition().Given():
			opened[c.form.Definition()] = c.path
		}
		room -= size + len(" {\n}")
		if !c.isNeeded {
			spare -= size
		}
		queue = appendCandidates(queue, c.fields, c.isNeeded)
	}
}

func appendCandidates(queue []candidate, fields []*field, areNeeded bool) []candidate {
	for _, f := range fields {
		if f.optional && strings.HasPrefix(f.note, "Deprecated") {
			continue
		}
		for _, o := range f.objects {
			// A call needs only one of several alternatives.
			isNeeded := areNeeded && !f.optional && f.name != anyKey && o.number <= 2
			queue = append(queue, candidate{object: o, isNeeded: isNeeded})
		}
	}
	return queue
}

// lines returns a line for each field of an open object, the required ones first, and then its rules.
func (w *writer) lines(o *object) (lines []string) {
	fields := slices.Clone(o.fields)
	slices.SortStableFunc(fields, func(a, b *field) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, f := range fields {
		lines = append(lines, w.field(f, *o.detail))
	}
	if o.detail.onlyNames {
		lines = []string{strings.Join(lines, ", ")}
	}
	for _, rule := range o.rules {
		size := o.detail.values
		// No call can do without what is needed, and no path leads to a rule of the inputs themselves.
		if o.path == "" || strings.HasPrefix(rule, "needs ") {
			size = longestRule
		}
		lines = append(lines, "// "+w.clip(rule, size, o.path))
	}
	return lines
}

func (f *field) rank() int {
	switch {
	case f.name == anyKey || f.name == oneOf:
		return 2
	case f.optional:
		return 1
	}
	return 0
}

// field writes a field, which takes several lines if it has an open object. Its note ends the first.
func (w *writer) field(f *field, d detail) string {
	text := f.label
	if f.optional {
		text += "?"
	}
	if d.onlyNames {
		w.shortened(f.path)
		return text
	}
	text += ": " + w.kinds(f, f.kinds, d)
	if f.usual != "" {
		text += " = " + w.clip(f.usual, d.values, f.path)
	}
	note := f.shortNote(d)
	if note == "" {
		return text
	}
	line, _, _ := strings.Cut(text, "\n")
	return line + " // " + note + text[len(line):]
}

func (w *writer) kinds(f *field, kinds []kind, d detail) string {
	written := make([]string, len(kinds))
	for i, k := range kinds {
		switch {
		case k.values != nil:
			written[i] = w.values(k.values, d, f.path)
		case k.items != nil:
			var places []string
			for _, place := range k.items {
				places = append(places, w.kinds(f, place, d))
			}
			written[i] = "[" + strings.Join(places, ", ") + "]"
		case k.object != nil:
			written[i] = w.object(k.object, d, k.object.path != f.path)
		default:
			written[i] = k.word
		}
		if d.isWhole {
			k.limits = k.allLimits
		}
		if len(k.limits) > 0 {
			written[i] += " (" + w.clip(strings.Join(k.limits, ", "), d.values, f.path) + ")"
		}
	}
	return strings.Join(slices.Compact(written), " | ")
}

func (w *writer) values(values []string, d detail, path string) string {
	text, isWhole := joinWithin(values, "|", d.values)
	if isWhole {
		return text
	}
	w.shortened(path)
	return strings.TrimPrefix(text+"|", "|") + "… of " + strconv.Itoa(len(values))
}

// object writes an object, of a field that is written with the detail d.
func (w *writer) object(o *object, d detail, isNumbered bool) string {
	number := ""
	if isNumbered {
		number = "#" + strconv.Itoa(o.number)
	}
	if o.sameAs != "" {
		return "same as " + o.sameAs
	}
	if o.detail == nil {
		if !w.isClosed {
			w.more = o.path
			w.isClosed = true
		}
		if d.names == 0 {
			return "{…}" // A row of bare numbers would tell nothing. The field's path names each alternative.
		}
		return number + "{" + o.hint(d.names) + "…}"
	}
	lines := w.lines(o)
	inline := strings.Join(lines, ", ")
	if len(inline) <= longestInline && !strings.Contains(inline, "// ") && !strings.Contains(inline, "\n") {
		return number + "{" + inline + "}"
	}
	return number + "{\n " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n ") + "\n}"
}

// hint names the first fields of a closed object. One that has a single value comes first, and with that value,
// since it tells the object from other alternatives.
func (o *object) hint(size int) string {
	var constants, names []string
	for _, f := range o.read() {
		switch {
		case o.number > 0 && len(f.kinds) == 1 && len(f.kinds[0].values) == 1:
			constants = append(constants, f.label+": "+f.kinds[0].values[0])
		case f.name != oneOf:
			names = append(names, f.label)
		}
	}
	text, _ := joinWithin(append(constants, names...), ", ", size)
	if text == "" {
		return ""
	}
	return text + ", "
}

// shortened notes that the part at a path has more to show.
func (w *writer) shortened(path string) { w.more = cmp.Or(w.more, path) }

// clip shortens something that is written of the part at a path.
func (w *writer) clip(text string, size int, path string) string {
	if len(text) > size {
		w.shortened(path)
		text = strings.ToValidUTF8(text[:size], "") + "…"
	}
	return strings.ReplaceAll(text, "\n", `\n`)
}

// joinWithin joins as many of the first parts as fit in size bytes.
func joinWithin(parts []string, separator string, size int) (text string, isWhole bool) {
	for i, part := range parts {
		size -= len(part) + len(separator)
		if size < 0 {
			return strings.Join(parts[:i], separator), false
		}
	}
	return strings.Join(parts, separator), true
}
