package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// How much of a call's inputs the journal lists, and so how much a hook is told.
const (
	longestListed = 1000     // bytes of one text
	largestListed = 16 << 10 // bytes in all
	deepestListed = 32       // lists and objects within each other
)

// shortestPrivate keeps a value such as "1" from blanking text that has nothing to do with it.
const shortestPrivate = 4

// journal gives a row its inputs as the journal lists them: without secrets or credentials, and shortened.
// It returns a mask of those credentials, for the row's other text.
func (m mask) journal(row *store.Call, tool *toolspec.Tool, inputs json.RawMessage) (private mask) {
	row.Size = len(inputs)
	if len(inputs) == 0 {
		inputs = json.RawMessage("{}")
	}
	masked, values := tool.MaskInputs(inputs)
	row.Inputs = shorten(m.json(masked))
	row.Private = row.Private || len(values) > 0
	return maskOfCredentials(values)
}

func maskOfCredentials(values []string) mask {
	unsought := func(value string) bool { return len(value) < shortestPrivate || len(value) > api.MaxSecret }
	return newMask(slices.DeleteFunc(values, unsought))
}

func shortenText(text string) string { return output.Abridge(text, longestSentence, "bytes") }

// shorten returns JSON within the journal's limits, which says where something was left out.
// It returns nil for what is not JSON.
func shorten(value json.RawMessage) json.RawMessage {
	var out bytes.Buffer
	s := shortener{from: jsontext.NewDecoder(bytes.NewBuffer(value)), to: jsontext.NewEncoder(&out)}
	if s.value(largestListed) != nil {
		return nil
	}
	return bytes.TrimSpace(out.Bytes())
}

type shortener struct {
	from *jsontext.Decoder
	to   *jsontext.Encoder
}

// value copies the next value. Its lists and objects stop once the output has reached end.
func (s shortener) value(end int64) error {
	kind := s.from.PeekKind()
	if kind != '{' && kind != '[' {
		return s.scalar()
	}
	if s.from.StackDepth() == deepestListed {
		if err := s.from.SkipValue(); err != nil {
			return err
		}
		return s.to.WriteToken(jsontext.String("…"))
	}
	if err := s.copyToken(); err != nil {
		return err
	}
	left, err := s.contents(kind == '{', end)
	if err == nil && left > 0 {
		err = s.noteRest(kind == '{', left)
	}
	if err != nil {
		return err
	}
	return s.copyToken()
}

// contents copies the members or items that fit, and counts the others.
func (s shortener) contents(isObject bool, end int64) (left int, err error) {
	for next := s.from.PeekKind(); next != '}' && next != ']'; next = s.from.PeekKind() {
		fits := s.to.OutputOffset() < end
		if isObject {
			name, err := s.from.ReadValue()
			if err != nil {
				return 0, err
			}
			fits = fits && len(name) <= longestListed
			if fits {
				if err := s.to.WriteValue(name); err != nil {
					return 0, err
				}
			}
		}
		switch {
		case !fits:
			left++
			err = s.from.SkipValue()
		case s.from.StackDepth() == 1: // one input takes half of what is left, so that it cannot crowd out the rest
			err = s.value((s.to.OutputOffset() + end) / 2)
		default:
			err = s.value(end)
		}
		if err != nil {
			return 0, err
		}
	}
	return left, nil
}

func (s shortener) noteRest(isObject bool, left int) error {
	if isObject {
		// The encoder refuses a key that the object has already.
		for key := "…"; s.to.WriteToken(jsontext.String(key)) != nil; {
			key += "…"
		}
	}
	return s.to.WriteToken(jsontext.String(fmt.Sprintf("… (%d more)", left)))
}

func (s shortener) scalar() error {
	value, err := s.from.ReadValue()
	if err != nil {
		return err
	}
	text := []byte(value)
	switch {
	case len(value) <= longestListed, value.Kind() != '"':
	case bytes.IndexByte(value, '\\') < 0:
		text = value[1 : len(value)-1] // It may be a whole file, so it is not copied.
	default:
		text, _ = jsontext.AppendUnquote(nil, value) // The decoder has checked it.
	}
	if len(text) <= longestListed {
		return s.to.WriteValue(value)
	}
	return s.to.WriteToken(jsontext.String(output.Abridge(text, longestListed, "bytes")))
}

func (s shortener) copyToken() error {
	token, err := s.from.ReadToken()
	if err != nil {
		return err
	}
	return s.to.WriteToken(token)
}
