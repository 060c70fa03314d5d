package toolbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/shape"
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
		wanted := selection{fields: r.View.Fields, howToPick: r.howToPick()}
		result.Parts = append(result.Parts, answerContent(r.CallID, answer, wanted)...)
	}
	return result
}

// A selection is what a model wants of a JSON answer.
type selection struct {
	// fields are those to keep. If there are none, all are kept.
	fields []string
	// howToPick tells the model how to ask for other fields of the same answer.
	howToPick string
}

// answerContent gives a call's answer. JSON goes as text alone, since clients round the numbers in structured content.
func answerContent(callID string, a *integration.Answer, wanted selection) []Part {
	text, isText := a.Text()
	var content []Part
	switch {
	case len(a.Body) == 0 && a.Status != 0:
		content = textParts(fmt.Sprintf("The API answered %d, with no body.", a.Status))
	case len(a.Body) == 0:
		content = textParts("The answer is empty.")
	case hasBlocks(a):
		content = blocksContent(a.Body, wanted)
	case isText:
		content = bodyContent(text, wanted)
	default:
		content = fileContent(callID, a)
	}
	if a.Cut != "" {
		content = append(content, textParts(a.Cut)...)
	}
	return append(content, headerContent(a)...)
}

// headerContent gives the answer's headers, such as Warning, Link and those that the description declares.
func headerContent(a *integration.Answer) []Part {
	var written strings.Builder
	_ = a.Header.Write(&written) // A Builder does not fail.
	if written.Len() == 0 {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(written.String()), "\r\n")
	for i, line := range lines {
		lines[i] = clipNote(line) // One long header must not push out those that follow.
	}
	return textParts("Headers:\n" + clip(strings.Join(lines, "\n"), maxHeaders))
}

// bodyContent gives an answer that is text, and then any notes on it.
func bodyContent(body []byte, wanted selection) []Part {
	if len(wanted.fields) > 0 || len(body) > maxAnswer {
		body = listOfValues(body)
	}
	var compact bytes.Buffer
	isJSON := json.Compact(&compact, body) == nil
	if isJSON {
		body = compact.Bytes()
	}
	sketch := func() string { return clipNote(shape.Sketch(shape.Learn("", compact.Bytes()))) }

	var notes []string
	var missing []string
	if len(wanted.fields) > 0 {
		if isJSON {
			body, missing = pick(body, wanted.fields)
		} else {
			notes = append(notes, "The answer is not JSON, so no fields were picked.")
		}
	}
	if len(missing) > 0 {
		names := clipNote(strings.Join(missing, ", "))
		notes = append(notes, fmt.Sprintf("The answer has no %s. Its shape: %s", names, sketch()))
	}
	if len(body) > maxAnswer {
		note := fmt.Sprintf("The answer was cut: this is the first %d of its %d bytes.", maxAnswer, len(body))
		if isJSON {
			if wanted.howToPick != "" {
				note += " To pick from it, " + wanted.howToPick + "."
			}
			note += " Its shape: " + sketch()
		}
		notes = append(notes, note)
	}
	content := textParts(clip(string(body), maxAnswer))
	return append(content, textParts(notes...)...)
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
