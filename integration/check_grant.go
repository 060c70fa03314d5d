package integration

import (
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// checkGrant checks the settings that depend on the kind of grant.
func (c *checker) checkGrant(path []string, connection *toolspec.Connection) {
	o := connection.OAuth2
	switch o.Grant {
	case "", toolspec.GrantAuthorizationCode:
		if o.Assertion != nil {
			c.Add(diagnostic.Conflict, under(path, "assertion"), "works only with grant: client_credentials or jwt_bearer")
		}
		return
	case toolspec.GrantClientCredentials:
		c.checkClientCredentials(path, o)
	case toolspec.GrantJWTBearer:
		c.checkJWTBearer(path, o)
	default:
		c.Add(diagnostic.Invalid, under(path, "grant"),
			"must be authorization_code, client_credentials or jwt_bearer, not %q", o.Grant)
		return
	}
	if o.ClientID == "" && o.ClientSecret == "" { // checkClient asks for it beside a secret.
		c.Add(diagnostic.Missing, under(path, "clientId"), "is required with grant: %s", o.Grant)
	}
	if connection.Personal() {
		c.Add(diagnostic.Conflict, []string{"connection", "holder"},
			"cannot be requester with grant: %s, in which no person signs in", o.Grant)
	}
	forPeople := map[string]string{
		"authorize":      o.Authorize,
		"registration":   o.Registration,
		"revocation":     o.Revocation,
		"clientDocument": o.ClientDocument,
	}
	for key, value := range forPeople {
		if value != "" {
			c.Add(diagnostic.Conflict, under(path, key), "has no use with grant: %s, in which no person signs in", o.Grant)
		}
	}
	if o.Assertion != nil {
		c.checkAssertion(under(path, "assertion"), o.Assertion)
	}
}

func (c *checker) checkClientCredentials(path []string, o *toolspec.OAuth2) {
	switch {
	case o.Assertion == nil && o.ClientSecret == "":
		c.Add(diagnostic.Missing, under(path, "clientSecret"),
			"is required with grant: client_credentials, unless assertion.key names a private key")
	case o.Assertion == nil:
	case o.ClientSecret != "":
		c.Add(diagnostic.Conflict, under(path, "assertion"), "cannot stand beside clientSecret: a client uses one of them")
	case o.Assertion.Subject != "":
		c.Add(diagnostic.Conflict, under(path, "assertion", "subject"),
			"works only with grant: jwt_bearer; with client_credentials the subject is the client")
	}
}

func (c *checker) checkJWTBearer(path []string, o *toolspec.OAuth2) {
	if o.Assertion == nil {
		c.Add(diagnostic.Missing, under(path, "assertion"), "is required with grant: jwt_bearer, as {key: secret.NAME}")
	}
	if o.ClientSecret != "" {
		c.Add(diagnostic.Conflict, under(path, "clientSecret"), "has no use with grant: jwt_bearer, which signs with a key")
	}
}

func (c *checker) checkAssertion(path []string, a *toolspec.Assertion) {
	if !secretName.MatchString(a.Key) {
		c.Add(diagnostic.Invalid, under(path, "key"), notSecretName)
	}
	if _, _, err := thumbprintHeader(a.Thumbprint); err != nil {
		c.Add(diagnostic.Invalid, under(path, "thumbprint"), "%v", err)
	}
	algorithms := []string{"", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
	if !slices.Contains(algorithms, a.Algorithm) {
		c.Add(diagnostic.Invalid, under(path, "algorithm"),
			"must be RS256, PS256 or ES256, one of those with 384 or 512, or EdDSA, not %q", a.Algorithm)
	}
}
