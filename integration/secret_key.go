package integration

import (
	"encoding/pem"
	"errors"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// errKeyInRequest refuses to send a private key, which proves who is calling only while no one else has it.
var errKeyInRequest = errors.New("a private key signs, and is never put in a header or any other part of a request")

// isPrivateKey reports whether the value is a PEM private key, or a service account's JSON file with one.
func (s Secret) isPrivateKey() bool { return redact.PrivateKey(s.Value) != "" }

// checkPrivateKey reports why a key could not sign. Which algorithms will do is for its user to say.
func (s Secret) checkPrivateKey() error {
	for _, b := range s.Bindings {
		if b != (Binding{Host: b.Host}) {
			return errKeyInRequest
		}
	}
	rest := []byte(redact.PrivateKey(s.Value))
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		switch {
		case block == nil:
			return errors.New("the private key is not whole PEM; give all its lines, from BEGIN to END")
		case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
			return errors.New("the private key has a passphrase; remove that first, as with openssl pkey -in FILE")
		case strings.HasSuffix(block.Type, "PRIVATE KEY"):
			return nil
		}
	}
}
