package integration

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// answerWithheld stands for a body that may hold a hidden field, which only JSON can be rid of.
const answerWithheld = "The answer is withheld: it is not JSON, and it names a field that the definition hides."

// newHider returns nil for a call that hides nothing. It is made before the call is sent, so that no fault in it
// can come between an answer and its hiding.
func (p *prepared) newHider() (*trim.Hider, error) {
	fields := slices.Concat(p.tool.Hide, p.hiddenByOverlaps)
	if len(fields) == 0 {
		return nil, nil
	}
	hider, err := trim.NewHider(fields)
	if err != nil {
		return nil, fmt.Errorf("the tool's hide: %w", err)
	}
	if reader := p.queryReader(); reader != nil {
		query, err := reader.ReadQuery(document.BytesOf(p.request.Shown))
		if err != nil {
			return nil, err
		}
		hider.Aliases = query.Aliases
		hider.Envelope = true
	}
	return hider, nil
}

// refuseHiddenFields refuses inputs that would have the API select, rename, sort or filter by a hidden field.
func (p *prepared) refuseHiddenFields(given document.Node) error {
	hider, err := p.newHider()
	if hider == nil {
		return err
	}
	places := p.places()
	for name, value := range given.Members() {
		place := places[name]
		in := trim.Input{
			Tool:      p.tool.Name,
			Name:      cmp.Or(place.Name, name),
			Value:     value,
			Asks:      p.tool.ReadOnly || place.In == toolspec.InQuery,
			Chosen:    p.kind == nil || !p.tool.ReadOnly,
			Selection: place.In == toolspec.InSelection,
		}
		field := hider.UsedBy(in)
		if field != "" && p.requires(name) {
			in.Chosen = true
			field = hider.UsedBy(in)
		}
		if field != "" {
			problem := fmt.Sprintf("names the field %s, which the definition hides, "+
				"so a call cannot select, sort or filter by it", field)
			return toolspec.NewInputError(diagnostic.Invalid, []string{name}, problem)
		}
	}
	return nil
}

func (p *prepared) requires(input string) bool {
	inputs, _ := p.tool.Inputs() // The call has been checked against its schema.
	return slices.ContainsFunc(inputs, func(in toolspec.Input) bool { return in.Name == input && in.Required })
}

// queryReader returns nil for a tool whose request does not shape its answer.
func (p *prepared) queryReader() source.QueryReader {
	if p.kind == nil {
		return nil
	}
	reader, _ := p.kind.Protocol.(source.QueryReader)
	return reader
}

// hide removes the hidden fields. It comes before anything else reads the answer, or quotes it in an error.
func (s *sender) hide(a *Answer) {
	if s.hider == nil || a == nil {
		return
	}
	s.unhidden = a.Body
	a.Header = a.Header.Clone()
	maps.DeleteFunc(a.Header, func(name string, _ []string) bool { return s.hider.Hides(name) })
	if a.HasBlocks() {
		a.Body = s.hideInBlocks(a.Body)
		return
	}
	a.ContentType, a.Body = redact.Body(a.ContentType, a.Body, func(text []byte) []byte {
		clean, ok := s.hideInFile(text)
		if !ok {
			a.Cut = answerWithheld
		}
		if s.sessionSender() != nil && s.hider.Removed {
			return withoutProse(clean)
		}
		return clean
	})
}

// withoutProse keeps the lines of an MCP server's texts that are JSON. The others may repeat a hidden field's value.
func withoutProse(text []byte) []byte {
	var kept []byte
	for line := range bytes.Lines(text) {
		switch {
		case rawjson.IsContainer(line) && rawjson.One(line) != nil:
			kept = append(kept, line...)
		case !bytes.HasSuffix(kept, []byte(trim.Withheld+"\n")):
			kept = append(kept, trim.Withheld+"\n"...)
		}
	}
	return kept
}

// hideInFile leaves alone a file that is not text, in which a short name would be found by chance.
func (s *sender) hideInFile(file []byte) (clean []byte, ok bool) {
	if bytes.IndexByte(file, 0) >= 0 && !rawjson.IsContainer(file) {
		return file, true
	}
	return s.hider.Hide(file)
}

// hideInText is for an MCP server's own words. Once a field has been removed, any prose may repeat its value.
func (s *sender) hideInText(text []byte) []byte {
	if s.hider == nil {
		return text
	}
	clean, ok := s.hider.Hide(text)
	if !ok || s.hider.Removed && len(text) > 0 && rawjson.One(clean) == nil {
		return []byte(trim.Withheld)
	}
	return clean
}

func (s *sender) hideInBlocks(result []byte) []byte {
	rewriteBlocks(result, s.hideInText) // This finds out whether any part has a field, before the first is judged.
	result = redact.RewriteFiles(result, func(file []byte) []byte {
		clean, _ := s.hideInFile(file)
		return clean
	})
	return rewriteBlocks(result, func(text []byte) []byte {
		clean := s.hideInText(text)
		// The structured content has to stay JSON.
		if string(clean) == trim.Withheld && rawjson.One(text) != nil {
			return []byte("null")
		}
		return clean
	})
}

// hideInProgress has a hider of its own, since reports come from another goroutine.
func (s *sender) hideInProgress(message string) string {
	hider, _ := s.newHider() // One has been made already.
	if hider == nil {
		return message
	}
	clean, _ := hider.Hide([]byte(message))
	return string(clean)
}

// hideInAction hides in what the embedding program's action returned, which stays as it was.
func (s *sender) hideInAction(answer *Answer, err error) (*Answer, error) {
	if s.hider == nil {
		return answer, err
	}
	hidden := func(a *Answer) *Answer {
		if a != nil {
			a = new(*a)
			s.hide(a)
		}
		return a
	}
	if refused, isRefusal := errors.AsType[*APIError](err); isRefusal && refused.Answer != nil {
		err = newAPIError(hidden(refused.Answer), "the action failed") // Its own message may quote the body.
	}
	return hidden(answer), err
}
