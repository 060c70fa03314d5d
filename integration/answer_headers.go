package integration

import (
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

// callersHeaders returns those of an answer's headers that warn, help with the next call, or are declared.
// The rest may hold a cookie or a fresh token.
func callersHeaders(all http.Header, declared []string) http.Header {
	var kept http.Header
	for name, values := range all {
		wanted := isUsefulHeader(name) || slices.Contains(declared, name)
		if !wanted || isCredentialHeader(name) {
			continue
		}
		if kept == nil {
			kept = http.Header{}
		}
		kept[name] = values
	}
	return kept
}

func isUsefulHeader(name string) bool {
	for word := range strings.SplitSeq(strings.ToLower(name), "-") {
		switch word {
		case "warning", "warnings", "deprecation", "sunset",
			"link", "location", "etag", "retry", "modified", "range", "disposition",
			"page", "pages", "pagination", "paging", "cursor", "next", "prev", "continuation",
			"total", "count", "offset", "limit", "ratelimit":
			return true
		}
	}
	return name == "Allow" || strings.HasSuffix(name, "Request-Id")
}

// isCredentialHeader goes by the name. It finds Set-Cookie too.
func isCredentialHeader(name string) bool {
	stem := strings.ToLower(name)
	for _, form := range []string{"id", "ticket", "assertion", "hash", "info"} {
		stem = strings.TrimSuffix(strings.TrimSuffix(stem, form), "-")
	}
	// In an input these words often name a setting or a record, but in a header they sign a caller in.
	for _, ending := range []string{"auth", "authentication", "session", "csrf", "xsrf", "jwt", "saml"} {
		if strings.HasSuffix(stem, ending) {
			return true
		}
	}
	// Azure names its keys so, and a session's id is often shortened.
	for _, ending := range []string{"functions-key", "subscription-key", "-sid"} {
		if strings.HasSuffix(strings.ToLower(name), ending) {
			return true
		}
	}
	return approvaldefaults.NamesCredential(name)
}
