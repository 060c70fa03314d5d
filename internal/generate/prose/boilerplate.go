package prose

import "strings"

// isBoilerplate reports whether a sentence about an operation speaks only of what its caller cannot use:
// the rights of the credential, the Accept header, or further reading. APIs repeat such sentences in hundreds
// of operations.
func isBoilerplate(sentence string) bool {
	text := strings.TrimLeft(sentence, string(linkStart))
	switch {
	case strings.HasPrefix(text, "This ") && hasAnySuffix(text, " accessed anonymously.", " custom media types."):
		return true
	case hasAnyPrefix(text, "For more information", "For details", "To learn more") && strings.Contains(text, ", see "):
		return !holdsFact(text) && !namesStandard(text) // The source has often lost the link already.
	case startsWithAny(text, "permissions\x02 required:", "permissions required:", "permission required:",
		"required permissions:", "required permission:"):
	case !namesScopes(text):
		return false
	}
	return !speaksOfCall(text)
}

// namesScopes reports whether a sentence says which OAuth scopes a token needs.
func namesScopes(text string) bool {
	before, after, found := cutAtScope(text)
	if !found || first(after) == 'd' {
		return false
	}
	if startsWithAny(text, "required scope", "requires scope", "requires at least one of the following scopes") {
		return true
	}
	isOfToken := hasAnySuffix(before, "` ", "access ") || containsAny(text, "OAuth", "ccess token")
	return isOfToken && last(before) != '`' && containsAny(text, " need", "equire", "must have")
}

// cutAtScope is strings.Cut at "scope". Every sentence is searched, and its rarest letter is the quickest to find.
func cutAtScope(text string) (before, after string, found bool) {
	for i := len("sco"); i < len(text); i++ {
		next := strings.IndexByte(text[i:], 'p')
		if next < 0 {
			break
		}
		i += next
		if start := i - len("sco"); strings.HasPrefix(text[start:], "scope") {
			return text[:start], text[start+len("scope"):], true
		}
	}
	return text, "", false
}

// speaksOfCall reports whether a sentence also tells what comes back, or what to give.
func speaksOfCall(text string) bool {
	if strings.IndexByte(text, '=') >= 0 || strings.Contains(text, "only visible") {
		return true // as in "With `force=true`, it needs the `admin` scope."
	}
	for word := range strings.SplitSeq(text, " ") {
		switch strings.TrimRight(window(word, len("include")), ",.") {
		case "return", "returns", "returne", "include", "however", "However", "otherwi", "Otherwi", "paramet",
			"field", "fields", "input", "argumen", "propert", "specify", "specifi", "provide":
			return true
		}
	}
	return false
}
