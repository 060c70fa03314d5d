package mcp

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/spotlight-tools/spotlight/internal/generate/source"
)

// BlocksType is the content type of an answer that is more than one text or one JSON value, as one with an image is.
// Its body is an object with the result's content and structuredContent, as the server wrote them.
const BlocksType = "application/json; profile=mcp-content"

// An answer is the result of tools/call.
type answer struct {
	Content           []json.RawMessage `json:"content,omitempty"`
	StructuredContent json.RawMessage   `json:"structuredContent,omitempty"`

	IsError       bool                       `json:"isError,omitempty"`
	ResultType    string                     `json:"resultType,omitempty"`
	InputRequests map[string]json.RawMessage `json:"inputRequests,omitempty"`
	RequestState  json.RawMessage            `json:"requestState,omitempty"`
}

// result returns the structuredContent alone, with its numbers exact, or the text alone, where that is all
// that the answer says. Otherwise it returns the blocks. Only text that repeats the structuredContent is dropped.
func (a *answer) result() *source.Result {
	structured := a.StructuredContent
	if string(structured) == "null" {
		structured = nil
	}
	copies := copiesOf(structured)
	var kept []json.RawMessage
	var texts []string
	for _, block := range a.Content {
		text, isText := textOf(block)
		if isText && copies.has(text) {
			continue
		}
		if isText {
			texts = append(texts, text)
		}
		kept = append(kept, block)
	}

	onlyText := len(texts) == len(kept)
	text := strings.Join(texts, "\n")
	switch {
	case onlyText && structured == nil:
		return &source.Result{ContentType: textType, Body: []byte(text), IsError: a.IsError}
	case onlyText && (len(texts) == 0 || spellsList(texts, structured)):
		return &source.Result{ContentType: jsonType, Body: structured, IsError: a.IsError}
	}
	return &source.Result{ContentType: BlocksType, Body: blocksJSON(kept, structured), IsError: a.IsError, Text: text}
}

func textOf(block json.RawMessage) (text string, isText bool) {
	var content struct {
		Type string
		Text *string
	}
	if jsonv1.Unmarshal(block, &content) != nil || content.Type != "text" || content.Text == nil {
		return "", false
	}
	return *content.Text, true
}

// blocksJSON joins the parts by hand, since encoding/json would escape the markup in their text.
func blocksJSON(blocks []json.RawMessage, structured json.RawMessage) []byte {
	body := []byte(`{"content":[`)
	for i, block := range blocks {
		if i > 0 {
			body = append(body, ',')
		}
		body = append(body, block...)
	}
	body = append(body, ']')
	if structured != nil {
		body = append(body, `,"structuredContent":`...)
		body = append(body, structured...)
	}
	return append(body, '}')
}

// spellings holds the texts that say no more than a JSON value does: its JSON in one layout, and a string's own text.
type spellings []string

func spellingsOf(value json.RawMessage) spellings {
	normal, isJSON := normalJSON(value)
	if !isJSON {
		return nil
	}
	var text string
	if normal[0] == '"' && jsonv1.Unmarshal(value, &text) == nil {
		return spellings{normal, text}
	}
	return spellings{normal}
}

func (s spellings) has(text string) bool {
	if len(s) == 0 {
		return false
	}
	normal, isJSON := normalJSON([]byte(text))
	return slices.Contains(s, text) || isJSON && normal == s[0]
}

// copies holds the spellings of each value that a text may be a copy of.
type copies []spellings

func copiesOf(structured json.RawMessage) copies {
	return copies{spellingsOf(structured), spellingsOf(wrapped(structured))}
}

func (c copies) has(text string) bool {
	return slices.ContainsFunc(c, func(s spellings) bool { return s.has(text) })
}

// wrapped returns the value of an object's only member, or nil. The 2025 revisions take only an object as
// structuredContent, so servers wrap any other value in one, and give the bare value as text.
func wrapped(structured json.RawMessage) json.RawMessage {
	var members map[string]json.RawMessage
	if jsonv1.Unmarshal(structured, &members) != nil || len(members) != 1 {
		return nil
	}
	for _, value := range members {
		return value
	}
	return nil
}

// spellsList reports whether the texts are the items of a wrapped list, one to a block, as the Python SDK gives them.
func spellsList(texts []string, structured json.RawMessage) bool {
	var items []json.RawMessage
	if jsonv1.Unmarshal(wrapped(structured), &items) != nil {
		return false
	}
	return slices.EqualFunc(texts, items, func(text string, item json.RawMessage) bool {
		return spellingsOf(item).has(text)
	})
}

// normalJSON gives one text for a value, whatever its spacing, escapes and order of keys. Numbers stay as written.
func normalJSON(text []byte) (normal string, isJSON bool) {
	value := jsontext.Value(bytes.Clone(text))
	if value.Format(jsontext.ReorderRawObjects(true)) != nil {
		return "", false
	}
	return string(value), true
}
