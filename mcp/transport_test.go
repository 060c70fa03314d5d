package mcp

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func isCallMessage(message string) bool {
	req := httptest.NewRequest(http.MethodPost, "/", nil)
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(message)), nil }
	return mayBeCall(req)
}

func TestACallIsToldFromTheOtherMessages(t *testing.T) {
	for message, want := range map[string]bool{
		`{"jsonrpc":"2.0","id":101,"method":"tools/call","params":{}}`: true,
		`{"params":{"method":"ping"},"method":"tools/call"}`:           true,
		`{"jsonrpc":"2.0","id":1,"result":{"method":"tools/call"}}`:    false,
		`{"jsonrpc":"2.0","method":"notifications/cancelled"}`:         false,
		`{"jsonrpc":`: true,
	} {
		if got := isCallMessage(message); got != want {
			t.Errorf("%s: got %v", message, got)
		}
	}
}

func FuzzNoArgumentsHideACall(f *testing.F) {
	f.Add(`{"method":"ping"}`)
	f.Fuzz(func(t *testing.T, params string) {
		message := `{"params":` + params + `,"method":"tools/call"}`
		if json.Valid([]byte(params)) && !isCallMessage(message) {
			t.Errorf("%s was not taken for a call", message)
		}
	})
}
