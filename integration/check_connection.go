package integration

import (
	"net/url"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func (c *checker) checkConnection() {
	connection := c.def.Connection
	if connection == nil {
		return
	}
	holder := []string{"connection", "holder"}
	switch {
	case connection.Holder != "" && connection.Holder != "team" && !connection.Personal():
		c.Add(diagnostic.Invalid, holder, "must be team or requester, not %q", connection.Holder)
	case connection.Personal() && connection.OAuth2 == nil:
		c.Add(diagnostic.Missing, holder, "requester needs connection.oauth2, since each person signs in")
	}
	if connection.OAuth2 == nil {
		return
	}
	path := []string{"connection", "oauth2"}
	c.checkClient(path, connection.OAuth2)
	c.checkGrant(path, connection)
	c.checkParameters(under(path, "parameters"), connection.OAuth2)
	if connection.OAuth2.Discover {
		c.checkDiscovery(path, connection.OAuth2)
	} else {
		c.checkEndpoints(path, connection.OAuth2)
	}
}

func (c *checker) checkDiscovery(path []string, o *toolspec.OAuth2) {
	works := func(t source.Traits) bool { return t.Discovers || t.DeclaresSignIn && !o.Unattended() }
	if kind := kindNamed(c.def.SourceInfo().Kind); kind == nil || !works(kind.traits) {
		endpoints := "authorize and token"
		if o.Unattended() {
			endpoints = "token"
		}
		c.Add(diagnostic.Conflict, under(path, "discover"), "works only with %s; give %s", listKinds(works), endpoints)
	}
	discovered := map[string]string{
		"authorize":    o.Authorize,
		"token":        o.Token,
		"registration": o.Registration,
		"revocation":   o.Revocation,
	}
	for key, address := range discovered {
		if address != "" {
			c.Add(diagnostic.Conflict, under(path, key), "cannot stand beside discover, which finds it")
		}
	}
}

// checkEndpoints does not check the resource, which may be any URI.
func (c *checker) checkEndpoints(path []string, o *toolspec.OAuth2) {
	required := map[string]string{"authorize": o.Authorize, "token": o.Token}
	if o.Unattended() {
		delete(required, "authorize")
	}
	for key, address := range required {
		if address == "" {
			c.Add(diagnostic.Missing, under(path, key), "is required, unless discover is true")
		}
		c.CheckURL(under(path, key), address)
	}
	c.CheckURL(under(path, "registration"), o.Registration)
	c.CheckURL(under(path, "revocation"), o.Revocation)
}

func (c *checker) checkParameters(path []string, o *toolspec.OAuth2) {
	if len(o.Parameters) > 0 && o.Unattended() {
		c.Add(diagnostic.Conflict, path, "has no use with grant: %s, in which no person signs in", o.Grant)
	}
	settingFor := map[string]string{"scope": "scopes", "resource": "resource", "client_id": "clientId"}
	for name := range o.Parameters {
		switch {
		case settingFor[name] != "":
			c.Add(diagnostic.Conflict, under(path, name), "is set by connection.oauth2.%s", settingFor[name])
		case authserver.IsProtocolParameter(name):
			c.Add(diagnostic.Conflict, under(path, name), "belongs to OAuth itself, and cannot be set")
		case name == "audience" && o.Audience != "":
			c.Add(diagnostic.Conflict, under(path, name), "is given already, as connection.oauth2.audience")
		case name == "":
			c.Add(diagnostic.Invalid, path, "has a parameter with no name")
		}
	}
}

func (c *checker) checkClient(path []string, o *toolspec.OAuth2) {
	secret := under(path, "clientSecret")
	switch {
	case o.ClientSecret == "":
	case !secretName.MatchString(o.ClientSecret):
		c.Add(diagnostic.Invalid, secret, notSecretName)
	case o.ClientID == "":
		c.Add(diagnostic.Missing, secret, "needs clientId")
	}
	place := under(path, "clientSecretIn")
	switch {
	case o.ClientSecretIn == "":
	case o.ClientSecretIn != "header" && o.ClientSecretIn != "body":
		c.Add(diagnostic.Invalid, place, "must be header or body, not %q", o.ClientSecretIn)
	case o.ClientSecret == "":
		c.Add(diagnostic.Missing, place, "needs clientSecret")
	}
	if o.ClientDocument == "" {
		return
	}
	u, err := url.Parse(o.ClientDocument)
	if err != nil || u.Scheme != "https" || u.Host == "" || len(u.Path) <= len("/") {
		c.Add(diagnostic.Invalid, under(path, "clientDocument"), "must be an https URL with a path")
	}
}
