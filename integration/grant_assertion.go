package integration

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// assertionLife is within what servers take: Salesforce, the strictest, allows three minutes.
	assertionLife = 2 * time.Minute
	// clockSkew dates an assertion back, since a server whose clock is behind would find it not yet valid.
	clockSkew = 10 * time.Second
)

// signAssertion returns a JWT of RFC 7523, section 3, for one request.
func signAssertion(settings *toolspec.OAuth2, secret Secret, endpoint tokenEndpoint) (string, error) {
	a := settings.Assertion
	key, err := secret.privateKey()
	if err != nil {
		return "", err
	}
	header, thumbprint, err := thumbprintHeader(a.Thumbprint)
	if err != nil {
		return "", fmt.Errorf("assertion.thumbprint %w", err)
	}
	algorithm := cmp.Or(a.Algorithm, algorithmFor(key, header))
	method := jwt.GetSigningMethod(algorithm)
	if method == nil {
		return "", errors.New("it must be an RSA or Ed25519 key, or an EC key on P-256, P-384 or P-521")
	}
	now := time.Now()
	claims := jwt.MapClaims{
		"iss": settings.ClientID,
		"sub": cmp.Or(a.Subject, settings.ClientID),
		"aud": cmp.Or(a.Audience, endpoint.audience),
		"jti": rand.Text(),
		"iat": now.Add(-clockSkew).Unix(),
		"nbf": now.Add(-clockSkew).Unix(),
		"exp": now.Add(assertionLife).Unix(),
	}
	if settings.Grant == toolspec.GrantJWTBearer && len(endpoint.scopes) > 0 {
		claims["scope"] = strings.Join(endpoint.scopes, " ") // Google reads them here, and not from the form.
	}
	token := jwt.NewWithClaims(method, claims)
	if a.KeyID != "" {
		token.Header["kid"] = a.KeyID
	}
	if header != "" {
		token.Header[header] = thumbprint
	}
	signed, err := token.SignedString(key)
	if err != nil {
		return "", fmt.Errorf("it does not suit assertion.algorithm %s: %w", algorithm, err)
	}
	return signed, nil
}

// algorithmFor returns the usual JWS algorithm for a key, or "" if there is none.
func algorithmFor(key crypto.PrivateKey, thumbprintHeader string) string {
	switch key := key.(type) {
	case *rsa.PrivateKey:
		if thumbprintHeader == sha256Header {
			return "PS256" // Microsoft Entra asks for the two together.
		}
		return "RS256"
	case *ecdsa.PrivateKey:
		return map[string]string{"P-256": "ES256", "P-384": "ES384", "P-521": "ES512"}[key.Params().Name]
	case ed25519.PrivateKey:
		return "EdDSA"
	}
	return ""
}

// The JWS headers that name a certificate (RFC 7515, section 4.1).
const (
	sha1Header   = "x5t"
	sha256Header = "x5t#S256"
)

// thumbprintHeader returns the JWS header for a thumbprint in hex, whose bytes may be
// set apart as OpenSSL and Windows print them. Both results are empty if the thumbprint is.
func thumbprintHeader(thumbprint string) (name, value string, err error) {
	if thumbprint == "" {
		return "", "", nil
	}
	sum, err := hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(thumbprint))
	name = map[int]string{sha1.Size: sha1Header, sha256.Size: sha256Header}[len(sum)]
	if err != nil || name == "" {
		return "", "", errors.New("must be the certificate's SHA-256 or SHA-1 in hex: 64 or 40 digits")
	}
	return name, base64.RawURLEncoding.EncodeToString(sum), nil
}
