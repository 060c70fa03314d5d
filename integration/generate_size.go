package integration

import (
	"encoding/json"
	"fmt"
	"sync/atomic"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A setSize adds up a set while it is built. A small description can give a huge set,
// since each tool gets a copy of its own of what the operations share.
type setSize struct {
	limit int64
	bytes atomic.Int64
	// schemas has the same limit, for the schemas that the tools are made from.
	schemas schema.Meter
}

// These are about what a tool, one of its inputs, and any other entry take beside their text.
const (
	toolBytes  = 512
	inputBytes = 224
	entryBytes = 64
)

// add counts what became of one operation.
func (s *setSize) add(o *outcome) {
	size := 0
	for _, w := range o.warnings {
		size += entryBytes + len(w.Message) + len(w.At)
	}
	if o.tool != nil {
		size += sizeOfTool(o.tool)
	}
	s.bytes.Add(int64(size))
}

// countInputs makes an operation count its inputs as it reads them, so that
// they count even if the operation is then passed over.
func (s *setSize) countInputs(op *source.Operation) {
	build := op.Build
	op.Build = func() (*source.Draft, error) {
		draft, err := build()
		if err == nil {
			s.bytes.Add(int64(len(draft.Inputs)) * inputBytes)
		}
		return draft, err
	}
}

func (s *setSize) exceeded() bool { return s.bytes.Load() > s.limit || s.schemas.Exceeded() }

func (s *setSize) err() error {
	if !s.exceeded() {
		return nil
	}
	return fmt.Errorf("%w: the tools and their schemas are larger than the limit of %s for a tool set; "+
		"choose fewer with include and exclude", ErrLimit, document.ByteSize(s.limit))
}

// sizeOfTool counts each part that a source or a definition can make long, as if the tool shared none.
func sizeOfTool(t *toolspec.Tool) int {
	size := toolBytes + len(t.InputSchema) + len(t.Description) + len(t.Answer) + len(t.Approval.Reason())
	size += t.BindingSize()
	size += sizeOfList(t.Tags) + sizeOfList(t.PlainNames) + sizeOfList(t.Sensitive) + sizeOfList(t.AnswerHeaders)
	size += sizeOfList(t.Fields) + sizeOfList(t.Hide)
	size += sizeOfMap(t.Headers) + sizeOfMap(t.Pinned) + sizeOfMap(t.SecretInputs)
	size += sizeOfList(t.Keywords)
	for _, link := range t.Links {
		size += entryBytes + len(link.Operation) + sizeOfList(link.Parameters)
	}
	for _, required := range t.Security {
		for scheme, scopes := range required {
			size += entryBytes + len(scheme) + sizeOfList(scopes)
		}
	}
	if t.Auth != nil {
		auth, _ := json.Marshal(t.Auth) // It holds only text.
		size += len(auth)
	}
	return size
}

func sizeOfList(list []string) int {
	size := 0
	for _, text := range list {
		size += entryBytes + len(text)
	}
	return size
}

func sizeOfMap[V ~string | ~[]byte](entries map[string]V) int {
	size := 0
	for key, value := range entries {
		size += entryBytes + len(key) + len(value)
	}
	return size
}
