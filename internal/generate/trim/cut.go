package trim

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// A Part is as much of an answer as fits in a limit.
type Part struct {
	Text []byte
	// Rest is the place where the next part starts. It is empty if this one reaches the end.
	Rest string
	// Extents says how much the part has of each list, object or text that it does not have whole, from the outermost.
	Extents []Extent
}

// An Extent is the stretch of a list, an object or a text that a part has.
type Extent struct {
	// Place is a JSON Pointer, which is empty for the answer itself.
	Place string
	// Unit is "records", "members" or "bytes". The part has those from Start up to End, of Total.
	Unit              string
	Start, End, Total int
}

// CutText returns at most limit bytes of a text, which end with a line if they can.
// from is an offset, and a negative one counts from the end.
func CutText(text []byte, from string, limit int) (Part, error) {
	start, err := position(strings.TrimPrefix(from, "/"), len(text), "bytes")
	if err != nil {
		return Part{}, err
	}
	start, end := stretch(text, start, limit)
	part := Part{Text: text[start:end]}
	if end < len(text) {
		part.Rest = strconv.Itoa(end)
	}
	if end-start < len(text) {
		part.Extents = []Extent{{Unit: "bytes", Start: start, End: end, Total: len(text)}}
	}
	return part, nil
}

// position reads an offset into something of this length.
func position(step string, length int, unit string) (int, error) {
	if step == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(step)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%q is not a position among %s", step, unit)
	case n < 0:
		return max(0, length+n), nil
	case n > 0 && n >= length:
		return 0, fmt.Errorf("%d is past the end, since there are %d %s", n, length, unit)
	}
	return n, nil
}

// stretch returns the bounds of whole characters from about start, at least one and otherwise within limit.
func stretch(text []byte, start, limit int) (int, int) {
	start = startOfRune(text, start)
	end := start + max(limit, utf8.UTFMax)
	if end >= len(text) {
		return start, len(text)
	}
	if line := bytes.LastIndexByte(text[start:end], '\n'); line >= limit/2 {
		return start, start + line + 1
	}
	return start, startOfRune(text, end)
}

func startOfRune(text []byte, at int) int {
	for i := at; i >= 0 && i > at-utf8.UTFMax && i < len(text); i-- {
		if utf8.RuneStart(text[i]) {
			return i
		}
	}
	return at
}

// maxCutDepth bounds how often a cut reads the same bytes, once for each list or object around them.
const maxCutDepth = 24

// CutJSON returns valid JSON of about limit bytes from a compact, valid value. It has whole records from the place
// from, inside the objects around them, whose short members it keeps too. A record is opened only if it is longer than
// a part. The parts that follow each other's Rest together hold all of the value.
//
// from is a JSON Pointer, whose last step may be an offset into a string. A negative position counts from the end.
// ok is false for a value that can only be cut as text, such as one with a key that is longer than a part.
func CutJSON(value []byte, from string, limit int) (part Part, ok bool, err error) {
	var steps []string
	if from = strings.TrimPrefix(from, "/"); from != "" {
		steps = strings.Split(from, "/")
	}
	c := &cutter{limit: limit}
	c.copy(value, "", steps, 0)
	c.part.Text = c.out
	return c.part, !c.stuck, c.err
}

// A cutter writes one part.
type cutter struct {
	limit int
	out   []byte
	// owed is the size of the short members that are still to be written after the cut.
	owed int
	// advanced says that the part has something which the one before it had not.
	advanced bool
	part     Part
	stuck    bool
	err      error
}

func (c *cutter) room() int { return c.limit - len(c.out) - c.owed }

func (c *cutter) stopped() bool { return c.part.Rest != "" || c.stuck || c.err != nil }

// copy writes a value from the place that steps lead to, until the part is full.
func (c *cutter) copy(value []byte, place string, steps []string, depth int) {
	if len(steps) == 0 && len(value) <= c.room() {
		c.out = append(c.out, value...)
		c.advanced = true
		return
	}
	step := ""
	if len(steps) > 0 {
		step, steps = steps[0], steps[1:]
	}
	at := len(c.part.Extents)
	c.part.Extents = append(c.part.Extents, Extent{})
	var extent Extent
	switch {
	case depth > maxCutDepth:
		c.stuck = true
	case value[0] == '[':
		extent = c.copyList(value, place, step, steps, depth)
	case value[0] == '{':
		extent = c.copyObject(value, place, step, steps, depth)
	case value[0] == '"':
		extent = c.copyString(value, place, step)
	case step != "":
		c.err = fmt.Errorf("there is nothing inside %s", place)
	default:
		c.stuck = true
	}
	extent.Place = place
	c.part.Extents[at] = extent
	if extent.End-extent.Start == extent.Total {
		c.part.Extents = append(c.part.Extents[:at], c.part.Extents[at+1:]...)
	}
}

func (c *cutter) copyList(list []byte, place, step string, steps []string, depth int) Extent {
	extent := Extent{Unit: "records"}
	for range rawjson.Scan(list).Items() {
		extent.Total++
	}
	extent.Start, c.err = position(step, extent.Total, extent.Unit)
	extent.End = extent.Start
	c.out = append(c.out, '[')
	s := rawjson.Scan(list)
	for i := range s.Items() {
		if i < extent.Start {
			continue
		}
		if c.stopped() {
			break
		}
		item := s.Take()
		itemPlace := place + "/" + strconv.Itoa(i)
		if c.advanced && len(item) >= c.room() {
			c.part.Rest = itemPlace
			break
		}
		c.out = document.AppendComma(c.out)
		c.copy(item, itemPlace, steps, depth+1)
		steps = nil
		extent.End++
	}
	c.out = append(c.out, ']')
	return extent
}

func (c *cutter) copyString(quoted []byte, place, step string) Extent {
	text := rawjson.Text(quoted)
	var start int
	start, c.err = position(step, len(text), "bytes")
	var written []byte
	var end int
	for size := c.room(); ; size -= max(1, (len(written)-c.room()+5)/6) { // An escape takes up to six bytes for one.
		start, end = stretch(text, start, size)
		written = document.AppendString(written[:0], document.View(text[start:end]))
		if size = min(size, end-start); len(written) <= c.room() || size <= utf8.UTFMax {
			break
		}
	}
	c.out = append(c.out, written...)
	c.advanced = true
	if end < len(text) {
		c.part.Rest = place + "/" + strconv.Itoa(end)
	}
	return Extent{Unit: "bytes", Start: start, End: end, Total: len(text)}
}

// A member is one of an object that is being cut.
type member struct {
	key, value []byte
	// step is the key as a JSON Pointer spells it.
	step string
	// always says that every part of the object has it.
	always bool
}

func (m member) size() int { return len(m.key) + len(":,") + len(m.value) }

// readMembers marks the members that every part repeats, such as a list's paging. Each level may spend
// half of what the one around it may, so together they never take more than half of a part.
func (c *cutter) readMembers(object []byte, depth int) []member {
	var members []member
	allowance := c.limit / 4 >> depth
	escaper := strings.NewReplacer("~", "~0", "/", "~1")
	steps := map[string]bool{}
	short := 0
	s := rawjson.Scan(object)
	for key := range s.Members() {
		m := member{key: key, value: s.Take(), step: escaper.Replace(string(rawjson.Text(key)))}
		if m.always = m.size() <= allowance/2; m.always {
			short += m.size()
		}
		// A pointer could not tell such a member from another, or from the object itself.
		c.stuck = c.stuck || steps[m.step] || m.step == "" && !m.always || len(key) > c.limit/8
		steps[m.step] = true
		members = append(members, m)
	}
	if short > allowance { // It is a map of records, and not a wrapper.
		for i := range members {
			members[i].always = false
		}
		c.stuck = c.stuck || steps[""]
	}
	return members
}

func (c *cutter) copyObject(object []byte, place, step string, steps []string, depth int) Extent {
	members := c.readMembers(object, depth)
	extent := Extent{Unit: "members", Total: len(members)}
	first := 0
	if step != "" {
		first = -1
	}
	for i, m := range members {
		if m.always {
			c.owed += m.size()
		}
		if step != "" && m.step == step {
			first = i
		}
	}
	if first < 0 {
		c.err = fmt.Errorf("the answer has nothing at %s/%s", place, step)
	}

	c.out = append(c.out, '{')
	for i, m := range members {
		if i > first {
			steps = nil
		}
		switch {
		case m.always:
			c.owed -= m.size()
			c.out = append(rawjson.AppendKey(c.out, m.key), m.value...)
		case i < first:
			extent.Start++
		case c.stopped():
			continue
		case c.advanced && m.size() > c.room() && (m.size() < c.limit/2 || c.room() < c.limit/2):
			c.part.Rest = place + "/" + m.step
			continue
		default:
			c.out = rawjson.AppendKey(c.out, m.key)
			c.copy(m.value, place+"/"+m.step, steps, depth+1)
		}
		extent.End++
	}
	c.out = append(c.out, '}')
	return extent
}
