package wire_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

func TestLongBase64InJSONIsSentWholeAndShownByItsHash(t *testing.T) {
	file := strings.Repeat("aGk+_-/0", 1<<17) + "aA=="
	standIn := fmt.Sprintf("[%d characters of base64, sha256 %x]", len(file), sha256.Sum256([]byte(file)))
	for body, isAbridged := range map[string]bool{
		`"FILE"`: true,
		`{"a":1.0,"b":["FILE",{"c":"data:image/png;base64,FILE"},"aGk="],"d":null}`: true,
		`{"text":"FILE and more"}`:  false,
		`["see data:;base64,FILE"]`: false,
		`["FILE\nFILE"]`:            false,
	} {
		whole := strings.ReplaceAll(body, "FILE", file)
		shown := whole
		if isAbridged {
			shown = strings.ReplaceAll(body, "FILE", standIn)
		}
		r := &wire.Request{Header: http.Header{}}
		r.SetJSON("application/json", value(t, whole))
		sent, err := io.ReadAll(r.Open())
		testkit.Must(t, err)
		if string(sent) != whole || r.Size() != len(whole) || r.Shown != shown {
			t.Errorf("%s: sent %d bytes of %d, and showed %.300s", body, len(sent), len(whole), r.Shown)
		}
	}
}
