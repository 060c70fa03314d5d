package redact

import (
	"bytes"
	"encoding/base64"
	"strings"
)

// spelledInLines is spelled for base64, which mail, PEM and GitHub's API break into lines.
func spelledInLines(text []byte, i int, want string, more bool) int {
	for k := range len(want) {
		end := spelled(text, i, want[k:k+1], more)
		if end == 0 && k > 0 {
			end = afterLineBreak(text, i, more)
			if end > 0 && end != undecided {
				end = spelled(text, end, want[k:k+1], more)
			}
		}
		if end == 0 || end == undecided {
			return end
		}
		i = end
	}
	return i
}

// afterLineBreak returns the end of a line break that text spells from i, and of the next line's indent, or 0.
// An empty line is not passed over, so the end of a server-sent event is never held back.
func afterLineBreak(text []byte, i int, more bool) int {
	end := spelled(text, i, "\r\n", more)
	if end == 0 {
		end = spelled(text, i, "\n", more)
	}
	for end > 0 && end < len(text) && text[end] == ' ' {
		end++
	}
	return end
}

func breaksLine(c byte) bool { return c == '\n' || c == '\r' }

// padded extends the end of base64 over a last, shared character and the padding.
func padded(text []byte, end int, more bool) int {
	for _, shared := range [...]int{0, 1} {
		for _, padding := range [...]string{"==", "="} {
			if to := spelled(text, min(end+shared, len(text)), padding, more); to > 0 {
				return to
			}
		}
	}
	return end
}

// shortestRun is the size of the base64 of 12 bytes. A token is longer, and most words are shorter.
const shortestRun = 16

// DecodeRuns returns what each stretch of text that may be base64 stands for. It lets a caller who has very many
// values learn cheaply which of them are worth a [Redactor].
func DecodeRuns(text []byte) []byte {
	var decoded, run []byte
	for i := 0; i <= len(text); {
		c, size := characterAt(text, i)
		i += size
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '/':
			run = append(run, c)
		case c == '-' || c == '_':
			run = append(run, "+/"[strings.IndexByte("-_", c)])
		case breaksLine(c):
			i = len(text) - len(bytes.TrimLeft(text[i:], " "))
		default:
			decoded = appendDecoded(decoded, run)
			run = run[:0]
		}
	}
	return decoded
}

// characterAt returns the first byte that text spells from i, and the size of its spelling. At the end it is 0.
func characterAt(text []byte, i int) (c byte, size int) {
	if i == len(text) {
		return 0, 1
	}
	if escapes(text[i]) && text[i] != '+' {
		for _, twice := range [...]bool{true, false} {
			if plain, size := unescape(text[i:], twice); plain != "" {
				return plain[0], size
			}
		}
	}
	return text[i], 1
}

// appendDecoded decodes a run from each of four places, since other letters may stand before the base64.
func appendDecoded(decoded, run []byte) []byte {
	if len(run) < shortestRun {
		return decoded
	}
	for skipped := range 4 {
		decoded, _ = base64.RawStdEncoding.AppendDecode(decoded, run[skipped:]) // Only a last, odd character fails.
	}
	return decoded
}
