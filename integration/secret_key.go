package integration

import (
	"crypto"
	"crypto/x509"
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
		if !b.namesOnlyHost() {
			return errKeyInRequest
		}
	}
	_, err := s.keyBlock()
	return err
}

// keyBlock returns the first private key in the value, which may hold certificates and curve parameters too.
func (s Secret) keyBlock() (*pem.Block, error) {
	for _, block := range pemBlocks(redact.PrivateKey(s.Value)) {
		switch {
		case block.Type == "ENCRYPTED PRIVATE KEY" || block.Headers["DEK-Info"] != "":
			return nil, errors.New("the private key has a passphrase; remove that first, as with openssl pkey -in FILE")
		case strings.HasSuffix(block.Type, "PRIVATE KEY"):
			return block, nil
		}
	}
	return nil, errors.New("the private key is not whole PEM; give all its lines, from BEGIN to END")
}

// privateKey parses the secret's key.
func (s Secret) privateKey() (crypto.PrivateKey, error) {
	block, err := s.keyBlock()
	if err != nil {
		return nil, err
	}
	switch block.Type {
	case "PRIVATE KEY":
		return x509.ParsePKCS8PrivateKey(block.Bytes)
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	}
	return nil, errors.New("it holds no private key in PKCS #8, PKCS #1 or SEC 1 form")
}

// pemBlocks reads PEM text however it was saved: indented, with byte order marks, or
// on one line with \n for each break, as it is in an environment file.
func pemBlocks(text string) []*pem.Block {
	text = strings.NewReplacer("\ufeff", "", `\r`, "", `\n`, "\n").Replace(text)
	var rest []byte
	for line := range strings.Lines(text) {
		rest = append(rest, strings.TrimSpace(line)+"\n"...)
	}
	var blocks []*pem.Block
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			return blocks
		}
		blocks = append(blocks, block)
	}
}
