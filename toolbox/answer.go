package toolbox

import (
	"bytes"
	"cmp"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
)

// These are the most bytes that a model is given.
const (
	maxAnswer  = 40_000
	maxHeaders = 16_000
	// maxFile stays under 5 MB in base64, which is the limit of model APIs.
	maxFile = 3 << 20
)

// Result takes the answer to the request and the error that came with it, of which one may be nil.
// It gives what the model should read.
func (r *Request) Result(answer *integration.Answer, err error) *Result {
	result := &Result{}
	if err != nil {
		result = errorResult(err)
	}
	switch {
	case answer == nil:
	case err != nil && answer.QuotedIn(result.Text()):
		result.Parts = append(result.Parts, headerContent(answer)...)
	default:
		// The body may say more than an error does, as GraphQL's partial data does.
		look := &reading{Request: r, answer: answer}
		result.Parts = append(result.Parts, look.content()...)
		result.Err = cmp.Or(result.Err, look.err)
	}
	return result
}

// content gives a call's answer. JSON goes as text alone, since clients round the numbers in structured content.
func (r *reading) content() []Part {
	a, notes := r.pick()
	text, isText := a.Text()
	var content []Part
	switch {
	case len(a.Body) == 0 && a.Cut != "":
	case len(a.Body) == 0 && a.Status != 0:
		content = textParts(fmt.Sprintf("The API answered %d, with no body.", a.Status))
	case len(a.Body) == 0:
		content = textParts("The answer is empty.")
	case a.HasBlocks():
		content = r.blocksContent(a.Body)
	case isText:
		content = r.fit(text, "")
	default:
		content = fileContent(r.CallID, a)
	}
	if a.Cut != "" {
		notes = append(notes, a.Cut)
	}
	if a.More != "" {
		notes = append(notes, r.nextPageNote())
	}
	return slices.Concat(content, textParts(notes...), headerContent(a))
}

// pick returns the answer with the fields that the model or the tool chose, and what the model should know of that.
func (r *reading) pick() (picked *integration.Answer, notes []string) {
	fields, isDefault := r.fields()
	picked, missing, err := r.answer.Select(fields)
	if err != nil {
		return r.answer, []string{clipNote(err.Error())}
	}
	r.picked = len(fields) > 0
	switch {
	case isDefault && !bytes.Equal(picked.Body, r.answer.Body):
		notes = append(notes, `These are the tool's default fields. Others can be chosen, and ["*"] gives all.`)
	case isDefault || len(missing) == 0:
	default:
		text, _ := r.answer.Text()
		note := "The answer is not JSON, so no fields were picked."
		if value := rawjson.One(text); rawjson.IsContainer(value) {
			note = "The answer has no " + clipNote(strings.Join(missing, ", ")) + "."
			if !r.answer.HasBlocks() {
				note += " Its shape: " + sketchOf(value)
			}
		}
		notes = append(notes, note)
	}
	return picked, notes
}

// nextPageNote gives the inputs of the next page whole, since a part of them would ask for something else.
func (r *reading) nextPageNote() string {
	note := r.answer.More
	if r.hasRest {
		note += " It starts after the rest of this answer."
	}
	if next := r.answer.Next; next != nil && len(next) <= maxAnswer {
		note += " Its inputs: " + string(next)
	}
	return note
}

// headerContent gives the answer's headers, such as Warning, Link and those that the description declares.
func headerContent(a *integration.Answer) []Part {
	var written strings.Builder
	// The inputs of the next page say what a model needs of its Link.
	_ = a.Header.WriteSubset(&written, map[string]bool{"Link": a.Next != nil}) // A Builder does not fail.
	if written.Len() == 0 {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(written.String()), "\r\n")
	for i, line := range lines {
		lines[i] = clipNote(line) // One long header must not push out those that follow.
	}
	return textParts("Headers:\n" + clip(strings.Join(lines, "\n"), maxHeaders))
}

// fileContent gives an answer that is not text, and a note of its size and type.
func fileContent(callID string, a *integration.Answer) []Part {
	mediaType, _, _ := mime.ParseMediaType(a.ContentType) // It is empty if it cannot be read.
	mediaType = cmp.Or(mediaType, "application/octet-stream")
	note := fmt.Sprintf("The answer is %d bytes of %s.", len(a.Body), mediaType)
	if len(a.Body) > maxFile {
		return textParts(fmt.Sprintf("%s It was left out, since the limit is %d MiB.", note, maxFile>>20))
	}

	imagesForModels := []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	file := Part{Data: a.Body, MediaType: mediaType}
	switch {
	case slices.Contains(imagesForModels, mediaType):
		file.Kind = Image
	case strings.HasPrefix(mediaType, "audio/"):
		file.Kind = Audio
	default:
		file.Kind = Resource
		file.URI = "spotlight:calls/" + cmp.Or(callID, "answer")
	}
	return append([]Part{file}, textParts(note)...)
}
