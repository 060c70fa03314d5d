package toolspec

// The values of [OAuth2.Grant].
const (
	// GrantAuthorizationCode has a person sign in.
	GrantAuthorizationCode = "authorization_code"
	// GrantClientCredentials signs in as the client itself (RFC 6749, section 4.4).
	GrantClientCredentials = "client_credentials"
	// GrantJWTBearer exchanges a signed JWT for a token (RFC 7523, section 2.1).
	GrantJWTBearer = "jwt_bearer"
)

// Unattended reports whether tokens are fetched with no person, so that there is no account to connect. o may be nil.
func (o *OAuth2) Unattended() bool {
	return o != nil && o.Grant != "" && o.Grant != GrantAuthorizationCode
}

// Assertion says how to sign a JWT for a token endpoint (RFC 7523). Its issuer is the client's ID.
type Assertion struct {
	// Key names the private key, as secret.NAME. It is bound to the token endpoint's host, and its tokens to the API's.
	Key string `json:"key"`
	// KeyID is the ID under which the authorization server knows the key.
	KeyID string `json:"keyId,omitempty"`
	// Thumbprint is the SHA-256 or SHA-1 of the key's certificate, in hex, by which Microsoft Entra knows the key.
	Thumbprint string `json:"thumbprint,omitempty"`
	// Algorithm is the JWS algorithm, such as PS256. The default suits the key.
	Algorithm string `json:"algorithm,omitempty"`
	// Subject is the user for whom a jwt_bearer grant acts.
	Subject string `json:"subject,omitempty"`
	// Audience is the JWT's aud. The default is the token endpoint's URL, or the issuer that discover finds.
	Audience string `json:"audience,omitempty"`
}

// Unattended reports whether the connection's tokens are fetched with no person. c may be nil.
func (c *Connection) Unattended() bool { return c != nil && c.OAuth2.Unattended() }

// ClientCredential names the client's secret or its private key, as secret.NAME. It is empty if it has neither.
func (o *OAuth2) ClientCredential() string {
	if o.Assertion != nil {
		return o.Assertion.Key
	}
	return o.ClientSecret
}
