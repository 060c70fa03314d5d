package store

import (
	"bytes"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Sealer is the vault. What it seals never starts as a JSON object does.
type Sealer interface {
	AppendSealed(dst, plain []byte, label ...string) ([]byte, error)
	AppendOpened(dst, sealed []byte, label ...string) ([]byte, error)
	// Header returns how each value starts that is sealed under the present key.
	Header() ([]byte, error)
}

// SealedBy returns a store that can keep what must be sealed: calls, and tools, since
// a definition can write a key anywhere in a tool's URL, headers or pinned inputs.
func (s *Store) SealedBy(sealer Sealer) *Store {
	sealing := *s
	sealing.sealer = sealer
	return &sealing
}

const toolLabel = "tool"

// sealTool leaves most outlines in the clear. They hold nothing that a definition wrote for the wire.
func (s *Store) sealTool(r *ToolRow) (err error) {
	r.body, err = s.sealer.AppendSealed(nil, r.body, toolLabel)
	if err == nil && r.sealsOutline {
		r.outline, err = s.sealer.AppendSealed(nil, r.outline, toolLabel)
	}
	return err
}

// decodeTool reads a tool's body or outline, sealed or not.
func (s *Store) decodeTool(data []byte, tool *toolspec.Tool) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return api.Unmarshal(data, tool)
	}
	plain, err := s.sealer.AppendOpened(nil, data, toolLabel)
	if err != nil {
		return api.Errorf(api.Unusable, "the tool: %s, or apply its source again", err)
	}
	return api.Unmarshal(plain, tool)
}
