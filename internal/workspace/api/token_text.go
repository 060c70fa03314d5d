package api

import (
	"bytes"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// tokenRandom is how many characters of base32 end a token, as [crypto/rand.Text] gives them.
const tokenRandom = 26

// HoldsToken reports whether text spells a token of any kind. Only hashes are kept, so it goes by their shape.
func HoldsToken(text []byte) bool { return findToken(text) >= 0 }

// HideTokens returns text with the random part of each token masked.
func HideTokens(text []byte) []byte {
	var clean []byte
	for at := findToken(text); at >= 0; at = findToken(text) {
		clean, text = append(append(clean, text[:at]...), redact.Mask...), text[at+tokenRandom:]
	}
	if clean == nil {
		return text
	}
	return append(clean, text...)
}

// findToken returns where the random part of the first token starts, or -1.
func findToken(text []byte) int {
	for rest, found := text, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(TokenPrefix))
		for _, kind := range []TokenKind{APIToken, SessionToken, LinkToken, RunToken} {
			random, is := bytes.CutPrefix(rest, []byte(kind+"_"))
			if is && len(random) >= tokenRandom && len(bytes.Trim(random[:tokenRandom], "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")) == 0 {
				return len(text) - len(random)
			}
		}
	}
	return -1
}
