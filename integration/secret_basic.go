package integration

import (
	"encoding/base64"
	"errors"
	"strings"
	"unicode"
)

// isBasic reports whether the secret is sent by HTTP Basic, which is RFC 7617.
func (b Binding) isBasic() bool { return b.User != "" || b.Basic }

func (b Binding) checkBasic(value string) error {
	switch {
	case b.Query != "" || b.Prefix != "":
		return errors.New("HTTP Basic goes in a header, and takes no prefix")
	case strings.Contains(b.User, ":"):
		return errors.New("a user's name cannot hold a colon; the password is the secret's value")
	case strings.ContainsFunc(b.User+value, unicode.IsControl):
		return errors.New("HTTP Basic cannot send a line break or another control character")
	}
	return nil
}

// userAndPassword returns the text that Basic encodes.
func (b Binding) userAndPassword(value string) string {
	switch {
	case b.User != "":
		return b.User + ":" + value
	case strings.Contains(value, ":"):
		return value
	}
	return value + ":"
}

func (b Binding) basicToken(value string) string {
	return base64.StdEncoding.EncodeToString([]byte(b.userAndPassword(value)))
}

// basicRedactions lists what gives the value away, apart from the value itself.
func (b Binding) basicRedactions(value string) []string {
	// shortestPassword tells a password from the filler in KEY:X, where the name is the key.
	const shortestPassword = 4
	hidden := []string{b.basicToken(value)}
	name, password, isPair := strings.Cut(value, ":")
	switch {
	case b.User != "" || !isPair:
		return hidden
	case len(password) < shortestPassword:
		return append(hidden, name)
	case len(name) > len(password): // The filler may be a word, as in KEY:api_token.
		return append(hidden, name, password)
	}
	return append(hidden, password)
}
