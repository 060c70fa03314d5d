package mcpserver

import (
	"io"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestMessagesAroundALargeOneStayWhole(t *testing.T) {
	sent := []string{`{"a":1}`, `"` + strings.Repeat("x", largeMessage) + `"`, "{\n}", `[2]`}
	in := newInput(strings.NewReader(strings.Join(sent, "\n")))
	var read [][]byte
	for range sent {
		value, err := in.next()
		testkit.Must(t, err)
		read = append(read, value)
	}
	for i, want := range sent {
		testkit.Equal(t, string(read[i]) == want, true)
	}
	_, err := in.next()
	testkit.Equal(t, err, io.EOF)
}
