package api

import (
	"bytes"
	"encoding/base32"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// A token ends in this many characters of this alphabet, as [crypto/rand.Text] gives them.
const (
	tokenRandomLength = 26
	base32Alphabet    = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
)

// TokenValue writes a token of a kind, given at least 17 bytes that no one can guess.
func TokenValue(kind TokenKind, random []byte) string {
	return TokenPrefix + string(kind) + "_" + base32.StdEncoding.EncodeToString(random)[:tokenRandomLength]
}

// HoldsToken reports whether text contains a token of any kind.
// The workspace keeps only hashes of tokens, so a token is recognised by its form.
func HoldsToken(text []byte) bool { return findToken(text) >= 0 }

// HideTokens returns text with the random part of each token masked.
func HideTokens(text []byte) []byte {
	var clean []byte
	for at := findToken(text); at >= 0; at = findToken(text) {
		clean = append(clean, text[:at]...)
		clean = append(clean, redact.Mask...)
		text = text[at+tokenRandomLength:]
	}
	if clean == nil {
		return text
	}
	return append(clean, text...)
}

// findToken returns where the random part of the first token starts, or -1.
func findToken(text []byte) int {
	rest := text
	for {
		// A search is quickest for a text whose first letter is rare, so it seeks the prefix's end.
		var found bool
		_, rest, found = bytes.Cut(rest, []byte(TokenPrefix[len("spotli"):]))
		if !found {
			return -1
		}
		if !bytes.HasSuffix(text[:len(text)-len(rest)], []byte(TokenPrefix)) {
			continue
		}
		for _, kind := range []TokenKind{APIToken, SessionToken, LinkToken, RunToken} {
			afterKind, hasKind := bytes.CutPrefix(rest, []byte(kind+"_"))
			if hasKind && startsWithRandomPart(afterKind) {
				return len(text) - len(afterKind)
			}
		}
	}
}

func startsWithRandomPart(text []byte) bool {
	return len(text) >= tokenRandomLength && len(bytes.Trim(text[:tokenRandomLength], base32Alphabet)) == 0
}
