package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// largeMessage is the size from which a message is worth keeping in memory only once.
const largeMessage = 2 << 20

// errNotJSON says that a line has been passed over. The input goes on after it.
var errNotJSON = errors.New("a line is not JSON")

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
	_, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err != nil && in.size == maxMessage:
		return nil, fmt.Errorf("a message is past the limit of %s", api.Size(maxMessage))
	case malformed:
		unread := bytes.TrimLeft(in.decoder.UnreadBuffer(), " \t\r\n")
		if rest, marked := bytes.CutPrefix(unread, []byte("\ufeff")); marked { // PowerShell begins a pipe with this.
			in.resume(rest)
			return in.next()
		}
		in.skipLine(unread)
		return nil, errNotJSON
	case err != nil || len(value) < largeMessage:
		return value.Clone(), err
	}
	// The decoder's memory is up to twice the value's size, so that goes.
	value = value.Clone()
	in.resume(in.decoder.UnreadBuffer())
	debug.FreeOSMemory()
	return value, nil
}

// resume starts a new decoder on what the last one has read ahead.
func (in *input) resume(unread []byte) {
	in.from = io.MultiReader(bytes.NewReader(bytes.Clone(unread)), in.from)
	in.start()
}

// skipLine resumes after the line with which unread begins. If that line
// broke off, its fault was only found in the next, which is then read again.
func (in *input) skipLine(unread []byte) {
	chunk := make([]byte, 4<<10)
	for ended := false; ; {
		if _, after, found := bytes.Cut(unread, []byte("\n")); found || ended {
			in.resume(after)
			return
		}
		n, err := in.from.Read(chunk)
		unread = chunk[:n]
		ended = err != nil // The next read finds that too.
	}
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
