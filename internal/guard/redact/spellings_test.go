package redact_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

const token = "sk_live_4eC39HqLyjWDarjtT1zdp7dc"

// inLines returns text in base64, with ending after every 60 characters.
func inLines(text, ending string) string {
	var lines strings.Builder
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(text)), 60) {
		lines.WriteString(string(line) + ending)
	}
	return lines.String()
}

func TestASecretIsFoundInBase64WhereverItsLinesBreak(t *testing.T) {
	many := []string{token}
	for i := range 20 {
		many = append(many, fmt.Sprint("another-secret-", i))
	}
	for _, r := range []*redact.Redactor{redact.New(token), redact.New(many...)} {
		for _, ending := range []string{"\n", "\r\n", `\n`, `\r\n`, `\\n`, "&#13;\n", "%0A", "\n    "} {
			for before := range 46 {
				text := inLines(strings.Repeat("#", before)+token+"\n", ending)
				testkit.Holds(t, r.String(text), redact.Mask)
				testkit.Holds(t, string(redact.DecodeRuns([]byte("/files/"+text))), token)

				streamed, err := io.ReadAll(r.Reader(iotest.OneByteReader(strings.NewReader(text))))
				testkit.Must(t, err)
				testkit.Equal(t, string(streamed), r.String(text))
			}
		}
	}
}

func TestALineThatEndsLikeTheStartOfBase64IsKept(t *testing.T) {
	line := "started " + base64.StdEncoding.EncodeToString([]byte(token))[:1] + "\n"
	testkit.Equal(t, string(redact.New(token).TrimUnfinished([]byte(line))), line)
}

func inEBCDIC(t *testing.T, text string) string {
	encoded, err := charmap.CodePage037.NewEncoder().String(text)
	testkit.Must(t, err)
	return encoded
}

// widened writes each character of ASCII text between these bytes.
func widened(text, before, after string) string {
	return before + strings.Join(strings.Split(text, ""), after+before) + after
}

func TestASecretIsFoundInCharsetsThatDoNotKeepASCII(t *testing.T) {
	const text, masked = `{"key":"` + token + `"}`, `{"key":"[secret]"}`
	for _, c := range []struct{ contentType, body, want string }{
		{"text/plain; charset=IBM037", inEBCDIC(t, text), masked},
		{"text/plain; charset=ibm-1047", inEBCDIC(t, text), masked},
		{"text/plain; charset=IBM01140", inEBCDIC(t, text), masked},
		{"text/plain; charset=cp500", inEBCDIC(t, text), inEBCDIC(t, masked)},
		{"text/xml", inEBCDIC(t, "<?xml?>"+text), inEBCDIC(t, "<?xml?>"+masked)},
		{"text/plain; charset=utf-8", "\xff\xfe" + widened(text, "", "\x00"), masked},
		{"application/json", widened(text, "", "\x00"), masked},
		{"application/json", widened(text, "\x00", ""), masked},
		{"application/json", widened(text, "", "\x00\x00\x00"), masked},
		{"application/json", widened(text, "\x00\x00\x00", ""), masked},
	} {
		_, body := redact.Body(c.contentType, []byte(c.body), redact.New(token).Bytes)
		testkit.Equal(t, string(body), c.want)
		testkit.Equal(t, redact.KeepsASCII(c.contentType, []byte(c.body)), false)
	}
	testkit.Equal(t, redact.KeepsASCII("application/connect+json", []byte("\x00\x00\x00\x00\x02{}")), true)
	for _, charset := range []string{"utf-8", "ISO-8859-1", "cp1252", "ibm866"} {
		testkit.Equal(t, redact.KeepsASCII("text/event-stream; charset="+charset, []byte(text)), true)
	}
}
