package authserver

import (
	"net/url"
	"slices"
	"strings"
)

// anyTenant stands in an issuer's path for the tenant of whoever signs in.
const anyTenant = "{tenantid}"

// IsEntra reports whether an authorization or token endpoint is Microsoft Entra's, in its second version. The path
// tells, since national clouds, external tenants and custom domains each have a host of their own.
func IsEntra(endpoint string) bool {
	u, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	return strings.HasSuffix(u.Path, "/oauth2/v2.0/authorize") || strings.HasSuffix(u.Path, "/oauth2/v2.0/token")
}

// IsIssuer reports whether name is an issuer's, which may have a place in its path for any one tenant.
func IsIssuer(issuer, name string) bool {
	return sameButForTenant(issuer, name, func(own, _ string) bool { return own == anyTenant })
}

// isNamed reports whether the metadata is that of the issuer at whose address it was found.
func (s *Server) isNamed(name string) bool {
	isEntra := IsEntra(s.TokenEndpoint)
	return sameButForTenant(withoutBareSlash(s.Issuer), withoutBareSlash(name), func(own, named string) bool {
		// Entra answers with a tenant's ID when it is asked by the tenant's domain, or for "consumers".
		return own == anyTenant || isEntra && isGUID(own) && !isGUID(named)
	})
}

// sameButForTenant reports whether two issuers are the same, or differ only in the first part of their paths, and
// in a way that allow takes.
func sameButForTenant(a, b string, allow func(a, b string) bool) bool {
	const tenant = 3 // after "https:", "" and the host
	partsA := strings.Split(a, "/")
	partsB := strings.Split(b, "/")
	if len(partsA) > tenant && len(partsB) > tenant && partsB[tenant] != "" && allow(partsA[tenant], partsB[tenant]) {
		partsB[tenant] = partsA[tenant]
	}
	return slices.Equal(partsA, partsB)
}

func isGUID(text string) bool {
	return len(text) == 36 && strings.Count(text, "-") == 4 && strings.Trim(text, "0123456789abcdefABCDEF-") == ""
}

// withoutBareSlash lets the issuer https://a.example/ pass for https://a.example, though the specification does not.
func withoutBareSlash(address string) string {
	u, err := url.Parse(address)
	if err == nil && u.Path == "/" {
		return strings.TrimSuffix(address, "/")
	}
	return address
}
