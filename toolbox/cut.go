package toolbox

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/shape"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
)

// maxSample is the size of the first part of a long list whose fields no one has chosen. A few
// records are enough to choose by, and the model then has less to read than if it were given many.
const maxSample = 8_000

// A reading is one look of a model's at an answer.
type reading struct {
	*Request
	// answer is whole, as the request's tool gave it.
	answer *integration.Answer
	// picked says that fields have been chosen.
	picked bool
	// hasRest says that the model has been told of a part that is still to be read.
	hasRest bool
	// err is set if the model asked for a place that the answer does not have.
	err error
}

// fit gives as much of a text as a model may read, and then a note on the rest. place is where the text is
// in the answer, if it is not all of it.
func (r *reading) fit(text []byte, place string) []Part {
	from := r.View.ReadFrom
	if from == "" && len(text) <= maxAnswer && !isSpread(text) {
		return textParts(string(text))
	}
	part, value, err := r.cut(text, from)
	if err != nil {
		r.err = fmt.Errorf("read_from: %w", err)
		return textParts(clipNote(r.err.Error()))
	}
	parts := textParts(string(part.Text))
	if len(part.Extents) == 0 && part.Rest == "" {
		return parts
	}
	note := "The answer was cut. This part has " + describeExtents(part.Extents, place) + "."
	if part.Rest != "" {
		note += " " + r.readOn(place+part.Rest)
	}
	switch {
	case part.Rest == "" || from != "":
	case value == nil:
		note += " A negative position counts from the end."
	case r.picked:
	case hasWholeRecords(part):
		note += " To get many more records at a time, choose fields."
	default:
		note += " Or choose fields. Its shape: " + sketchOf(value)
	}
	return append(parts, textParts(note)...)
}

// isSpread reports whether text may be JSON with white space in it, which costs more to read than it needs to.
// A server lays out all of an answer alike, so its start tells.
func isSpread(text []byte) bool {
	start := bytes.TrimSpace(text[:min(len(text), 256)])
	return rawjson.IsContainer(start) && (bytes.Contains(start, []byte(`": `)) || bytes.ContainsRune(start, '\n'))
}

// cut also returns the text as compact JSON, or nil if it was cut as plain text.
func (r *reading) cut(text []byte, from string) (part trim.Part, value []byte, err error) {
	values := rawjson.Values(text)
	if value = rawjson.List(values); value != nil {
		if from == "" && len(value) <= maxAnswer {
			return trim.Part{Text: bytes.Join(values, []byte{'\n'})}, value, nil
		}
		if from == "" && !r.picked {
			if sample, ok, _ := trim.CutJSON(value, "", maxSample); ok && hasWholeRecords(sample) {
				return sample, value, nil
			}
		}
		if part, ok, err := trim.CutJSON(value, from, maxAnswer); ok && !strings.HasPrefix(from, asText) {
			return part, value, err
		}
		text = value
		if !strings.HasPrefix(from, asText) {
			from = ""
		}
	}
	part, err = trim.CutText(text, strings.TrimPrefix(from, asText), maxAnswer)
	if value != nil && part.Rest != "" {
		part.Rest = asText + part.Rest
	}
	return part, nil, err
}

// asText starts an offset into JSON that could not be cut between its values.
const asText = "text:"

// hasWholeRecords reports whether a part stops between two records of a list.
func hasWholeRecords(part trim.Part) bool {
	if len(part.Extents) == 0 {
		return false
	}
	last := part.Extents[len(part.Extents)-1]
	return last.Unit == "records" && last.End > 0 && part.Rest == fmt.Sprintf("%s/%d", last.Place, last.End)
}

func describeExtents(extents []trim.Extent, within string) string {
	var phrases []string
	for _, e := range extents {
		phrase := fmt.Sprintf("%s %d to %d of %d", e.Unit, e.Start+1, e.End, e.Total)
		if e.Unit == "members" {
			phrase = fmt.Sprintf("%d of %d members", e.End-e.Start, e.Total)
		}
		if place := within + e.Place; place != "" {
			phrase += " in " + clip(place, 200)
		}
		phrases = append(phrases, phrase)
	}
	return strings.Join(phrases, ", and ")
}

// readOn tells the model how to get the part that starts at a place.
func (r *reading) readOn(place string) string {
	r.hasRest = true
	if r.CallID == "" && r.Entry == nil {
		return "The rest cannot be read."
	}
	return "To read on, " + r.howToRead(r.answer, place) + "."
}

func sketchOf(value []byte) string { return clipNote(shape.Sketch(shape.Learn("", value))) }
