package egress

import (
	"strings"
)

// OwnedHeader reports whether a header is the transport's to set.
func OwnedHeader(name string) bool {
	switch strings.ToLower(name) {
	case "host", "content-length", "transfer-encoding", "connection", "keep-alive", "proxy-connection",
		"upgrade", "te", "trailer", "expect", "accept-encoding":
		return true
	}
	return false
}

// CredentialHeader reports whether a header is one of HTTP's own for credentials.
func CredentialHeader(name string) bool {
	return strings.EqualFold(name, "Authorization") || strings.EqualFold(name, "Proxy-Authorization")
}

// MethodOverride reports whether servers take a header or field of this name for the request's method.
func MethodOverride(name string) bool {
	switch strings.ToLower(name) {
	case "x-http-method-override", "x-http-method", "x-method-override", "_method", "_httpmethod", "$httpmethod":
		return true
	}
	return false
}
