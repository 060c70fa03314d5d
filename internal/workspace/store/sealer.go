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
}

// SealedBy returns a store that can keep what must be sealed: calls, and the tools
// whose URL has a user or a query, either of which may be a token.
func (s *Store) SealedBy(sealer Sealer) *Store {
	sealing := *s
	sealing.sealer = sealer
	return &sealing
}

const toolLabel = "tool"

// decodeTool reads a tool's body or outline, sealed or not.
func (s *Store) decodeTool(data []byte, tool *toolspec.Tool) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return api.Unmarshal(data, tool)
	}
	plain, err := s.sealer.AppendOpened(nil, data, toolLabel)
	if err != nil {
		return api.Errorf(api.Unusable, "the tool's URL: %s, or apply its source again", err)
	}
	return api.Unmarshal(plain, tool)
}
