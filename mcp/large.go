package mcp

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// largeArguments is the size from which a call's arguments go past the SDK, which would copy them four times.
const largeArguments = 1 << 20

// heldArguments are those of a call for which the SDK has been given a stand-in.
type heldArguments struct{ standIn, arguments json.RawMessage }

// holdIfLarge returns nil for arguments that the SDK can be given as they are.
func holdIfLarge(arguments json.RawMessage) *heldArguments {
	if len(arguments) < largeArguments {
		return nil
	}
	return &heldArguments{standIn: json.RawMessage(`"` + rand.Text() + `"`), arguments: arguments}
}

// putInto gives a request that the SDK wrote the arguments, in place of their stand-in.
func (h *heldArguments) putInto(req *http.Request) error {
	message, err := io.ReadAll(req.Body)
	if err := errors.Join(err, req.Body.Close()); err != nil {
		return err
	}
	before, after, found := bytes.Cut(message, h.standIn)
	if !found {
		return errors.New("the MCP library left out the call's arguments")
	}
	req.ContentLength = int64(len(before) + len(h.arguments) + len(after))
	req.GetBody = func() (io.ReadCloser, error) {
		whole := io.MultiReader(bytes.NewReader(before), bytes.NewReader(h.arguments), bytes.NewReader(after))
		return io.NopCloser(whole), nil
	}
	req.Body, err = req.GetBody()
	return err
}
