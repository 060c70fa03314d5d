package integration_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// verified returns the assertion that the token endpoint got last.
func (s *service) verified(field string, key crypto.Signer) (map[string]any, jwt.MapClaims) {
	s.Helper()
	claims := jwt.MapClaims{}
	token, err := jwt.ParseWithClaims(s.asked[len(s.asked)-1].Get(field), claims,
		func(*jwt.Token) (any, error) { return key.Public(), nil }, jwt.WithExpirationRequired(), jwt.WithIssuedAt())
	Must(s, err)
	return token.Header, claims
}

func TestAPrivateKeySignsForTheClient(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	Must(t, err)
	ecKey, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	Must(t, err)
	_, edKey, err := ed25519.GenerateKey(rand.Reader)
	Must(t, err)
	sec1, err := x509.MarshalECPrivateKey(ecKey)
	Must(t, err)
	block := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	pkcs1 := block("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))

	s := newService(t)
	const byKey = "grant: client_credentials, clientId: robot, assertion: {key: secret.CLIENT, %s}"
	ids := map[any]bool{}
	for _, c := range []struct {
		key                    crypto.Signer
		text, settings, header string
	}{
		{rsaKey, KeyPEM(t, rsaKey), "keyId: first", "map[alg:RS256 kid:first typ:JWT]"},
		{rsaKey, strings.ReplaceAll(pkcs1, "\n", "\r\n"), "algorithm: PS512", "map[alg:PS512 typ:JWT]"},
		{rsaKey, s.client.PEM + pkcs1, "thumbprint: 84E05C1D98BCE3A5421D225B140B36E86A3D5534",
			"map[alg:RS256 typ:JWT x5t:hOBcHZi846VCHSJbFAs26Go9VTQ]"},
		{rsaKey, pkcs1, "thumbprint: '" + strings.Repeat("ff:", 31) + "ff'",
			"map[alg:PS256 typ:JWT x5t#S256:" + strings.Repeat("_", 42) + "8]"},
		{ecKey, block("EC PARAMETERS", []byte{6}) + block("EC PRIVATE KEY", sec1), "", "map[alg:ES384 typ:JWT]"},
		{edKey, KeyPEM(t, edKey), "", "map[alg:EdDSA typ:JWT]"},
	} {
		s.store("CLIENT", c.text, "127.0.0.1")
		s.answer(s.tools(fmt.Sprintf(byKey, c.settings)), "read")
		header, claims := s.verified("client_assertion", c.key)
		Equal(t, fmt.Sprint(header), c.header)
		Equal(t, fmt.Sprintln(claims["iss"], claims["sub"], claims["aud"]), "robot robot "+s.issuer.URL+"/token\n")
		ids[claims["jti"]] = true
	}
	Equal(t, len(ids), len(s.asked))
	s.asked[0].Del("client_assertion")
	Equal(t, fmt.Sprint(s.asked[0]), "map[client_assertion_type:[urn:ietf:params:oauth:client-assertion-type:jwt-bearer] "+
		"client_id:[robot] grant_type:[client_credentials]]")

	s.asked = nil
	_, err = s.call(s.tools(fmt.Sprintf(byKey, "algorithm: RS256")), "read")
	Says(t, err, "the secret CLIENT cannot sign", "assertion.algorithm RS256")
	_, err = s.call(s.tools(bySecret), "read")
	Says(t, err, "is a private key, which is never sent")
	s.store("CLIENT", clientSecret, "127.0.0.1")
	_, err = s.call(s.tools(fmt.Sprintf(byKey, "")), "read")
	Says(t, err, "is not a PEM private key")
	Equal(t, len(s.asked), 0)
}

func TestAServiceAccountsFileSignsAJWTBearerGrant(t *testing.T) {
	s := newService(t)
	file, err := json.MarshalIndent(map[string]string{"type": "service_account", "private_key": s.client.KeyPEM}, "", " ")
	Must(t, err)
	s.store("CLIENT", string(file), "127.0.0.1")
	s.answer(s.tools("grant: jwt_bearer, clientId: robot@acme.example, scopes: [mail, files], "+
		"assertion: {key: secret.CLIENT, subject: reports@acme.example, audience: 'https://login.example'}"), "read")
	_, claims := s.verified("assertion", s.client.PrivateKey.(crypto.Signer))
	Equal(t, fmt.Sprintln(claims["iss"], claims["sub"], claims["aud"], claims["scope"]),
		"robot@acme.example reports@acme.example https://login.example mail files\n")
	s.asked[0].Del("assertion")
	Equal(t, fmt.Sprint(s.asked), "[map[grant_type:[urn:ietf:params:oauth:grant-type:jwt-bearer] scope:[mail files]]]")
}
