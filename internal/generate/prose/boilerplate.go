package prose

import "strings"

// mayHoldBoilerplate is a quick test that every text with boilerplate passes.
func mayHoldBoilerplate(text string) bool {
	return containsAny(text, "cope", "ermission", "anonymously", "media types")
}

// isBoilerplate reports whether a sentence about an operation speaks only of what its caller cannot choose:
// the rights of the credential, or the Accept header. APIs repeat such sentences in hundreds of operations.
func isBoilerplate(sentence string) bool {
	if !mayHoldBoilerplate(sentence) {
		return false
	}
	text := strings.ToLower(unmarked(sentence))
	// With one of these it also tells what comes back, or what to give.
	if containsAny(text, "return", "include", "however", "otherwise", "parameter", "field", "input", "argument",
		"`scope", "propert", "specif", "provide") {
		return false
	}
	return namesScopes(text) ||
		hasAnyPrefix(text, "permissions required:", "permission required:", "required permissions:", "required permission:") ||
		strings.HasPrefix(text, "this ") && strings.HasSuffix(text, " can be accessed anonymously.") ||
		strings.HasPrefix(text, "this ") && strings.Contains(text, " supports the following custom media types")
}

// namesScopes reports whether a sentence, in lower case, says which OAuth scopes a token needs.
func namesScopes(text string) bool {
	if !strings.Contains(text, "scope") || strings.Contains(text, "scoped") {
		return false
	}
	if hasAnyPrefix(text, "required scope", "requires scope", "requires at least one of the following scopes") {
		return true
	}
	isOfToken := containsAny(text, "` scope", "access scope", "oauth", "access token")
	return isOfToken && containsAny(text, " need", "require", "must have")
}
