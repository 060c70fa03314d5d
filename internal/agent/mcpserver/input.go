package mcpserver

import (
	"bytes"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// largeMessage is the size from which a message is worth keeping in memory only once.
const largeMessage = 2 << 20

// An input reads JSON values from a stream, each within the limit on a message.
type input struct {
	from    io.Reader
	decoder *jsontext.Decoder
	// size counts the bytes that have been read for the next value.
	size int
	// collectAt is the size at which garbage is next collected.
	collectAt int
}

func newInput(from io.Reader) *input {
	in := &input{from: from}
	in.start()
	return in
}

func (in *input) start() {
	// What is wrong within a call's arguments is for its result to say.
	in.decoder = jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// next returns a value that never changes again.
func (in *input) next() (jsontext.Value, error) {
	in.size = 0
	in.collectAt = largeMessage
	value, err := in.decoder.ReadValue()
	switch {
	case err != nil && in.size == maxMessage:
		return nil, fmt.Errorf("a message is past the limit of %s", api.Size(maxMessage))
	case err != nil || len(value) < largeMessage:
		return value.Clone(), err
	}
	// The value keeps the decoder's memory, and a new decoder goes on after it.
	in.from = io.MultiReader(bytes.NewReader(bytes.Clone(in.decoder.UnreadBuffer())), in.from)
	in.start()
	return value, nil
}

// Read feeds the decoder.
func (in *input) Read(p []byte) (int, error) {
	if in.size == maxMessage {
		return 0, io.EOF
	}
	n, err := in.from.Read(p[:min(len(p), maxMessage-in.size)])
	in.size += n
	if in.size >= in.collectAt {
		// The last large message may still be garbage, and so are the buffers that the decoder has outgrown.
		debug.FreeOSMemory()
		in.collectAt *= 2
	}
	return n, err
}
