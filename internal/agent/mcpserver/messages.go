package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// decodeMessage reads a well-formed request by itself, since the SDK clears 64 KiB of memory for each.
func decodeMessage(value []byte) (jsonrpc.Message, error) {
	var request struct {
		Version string          `json:"jsonrpc"`
		ID      any             `json:"id"`
		Method  string          `json:"method"`
		Params  json.RawMessage `json:"params"`
	}
	if api.UnmarshalShared(value, &request) != nil || request.Version != "2.0" || request.Method == "" {
		return jsonrpc.DecodeMessage(value)
	}
	id, err := jsonrpc.MakeID(request.ID)
	return &jsonrpc.Request{ID: id, Method: request.Method, Params: request.Params}, err
}

// encode writes a message on one line. A result that is on one line already goes in as it is.
func encode(message jsonrpc.Message) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 || bytes.IndexByte(response.Result, '\n') >= 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	if err != nil {
		return nil, err
	}
	line := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), response.Result, []byte("}\n"))
	return line[:len(line)-1], nil // This leaves room for the line's end.
}

// refusalOf returns the answer to JSON that is no message. It returns nil for a
// client's own report of an error, or the two could answer each other for ever.
func refusalOf(value []byte) []byte {
	members, _ := api.ParseObject(value) // If it is not an object, it has no id.
	if members.Get("error") != nil {
		return nil
	}
	var id any
	_ = json.Unmarshal(members.Get("id"), &id) // One that cannot be read is null.
	known, _ := jsonrpc.MakeID(id)
	return encodeError(known, jsonrpc.CodeInvalidRequest, "this is not a request of JSON-RPC 2.0")
}

// encodeError writes an error's response. An id that is not known is null, where the SDK would leave it out.
func encodeError(id jsonrpc.ID, code int64, message string) []byte {
	encodedID, _ := json.Marshal(id.Raw()) // Both hold only text and numbers, so they always encode.
	problem, _ := json.Marshal(jsonrpc.Error{Code: code, Message: message})
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":%s}`, encodedID, problem)
}
