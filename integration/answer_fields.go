package integration

import (
	"fmt"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
	"github.com/spotlight-tools/spotlight/mcp"
)

// AllFields is the field that stands for all, including those that the tool's default would leave out.
const AllFields = "*"

// CheckFields returns the error that [Answer.Select] would give for these fields, so that no call is made in vain.
func CheckFields(fields []string) error {
	if err := trim.CheckFields(fields); err != nil {
		return fmt.Errorf("fields: %w", err)
	}
	return nil
}

// Select returns the answer with only these fields of its JSON, and lists those that it does not have.
//
// A dot leads into an object, or into each item of a list, and * stands for any key. A field that starts with a minus
// sign is left out, and if all do, the rest is kept. Numbers and the order of keys stay as they were. A stream
// of values becomes a list. A refusal stays whole, as does an answer that is not JSON, which has none of the fields.
func (a *Answer) Select(fields []string) (selected *Answer, missing []string, err error) {
	if trim.KeepsAll(fields) || len(a.Body) == 0 || a.Status >= 300 {
		return a, nil, nil
	}
	if err := CheckFields(fields); err != nil {
		return nil, nil, err
	}
	picked := *a
	missing = trim.Kept(fields)
	pick := func(text []byte) (_ []byte, isJSON bool) {
		value := rawjson.One(text)
		if !rawjson.IsContainer(value) {
			return text, false
		}
		value, lacking, _ := trim.Pick(value, fields) // They have been checked.
		missing = slices.DeleteFunc(missing, func(field string) bool { return !slices.Contains(lacking, field) })
		return value, true
	}
	if a.HasBlocks() {
		picked.Body = rewriteBlocks(a.Body, func(text []byte) []byte {
			text, _ = pick(text)
			return text
		})
		return &picked, missing, nil
	}
	text, _ := a.Text()
	if value, isJSON := pick(text); isJSON {
		picked.Body = value
		picked.ContentType = "application/json"
	}
	return &picked, missing, nil
}

// HasBlocks reports whether the body is an MCP server's content. An API cannot claim that, since it has a status.
func (a *Answer) HasBlocks() bool { return a.Status == 0 && a.ContentType == mcp.BlocksType }

// rewriteBlocks changes what an MCP result says, in its texts and its structured content, and not their wrapping.
func rewriteBlocks(result []byte, change func(text []byte) []byte) []byte {
	var inBlock func(key string, value []byte) []byte
	inBlock = func(key string, value []byte) []byte {
		switch {
		case key == "text" && value[0] == '"':
			return document.AppendString(nil, string(change(rawjson.Text(value))))
		case key == "_meta" && value[0] == '{':
			return change(value)
		case key == "resource" && value[0] == '{':
			return rawjson.Rewrite(value, func(key string, value []byte) []byte {
				if key == "resource" {
					return nil // The protocol has no resource inside another.
				}
				return inBlock(key, value)
			})
		}
		return value
	}
	return rawjson.Rewrite(result, func(key string, value []byte) []byte {
		if key != "content" {
			return change(value)
		}
		blocks := []byte{'['}
		s := rawjson.Scan(value)
		for range s.Items() {
			blocks = append(document.AppendComma(blocks), rawjson.Rewrite(s.Take(), inBlock)...)
		}
		return append(blocks, ']')
	})
}
