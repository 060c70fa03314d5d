package integration

import "strings"

// QuotedIn reports whether a message, such as that of an [APIError], holds all of the answer's body.
func (a *Answer) QuotedIn(message string) bool {
	text, isText := a.Text()
	return isText && a.Cut == "" && strings.Contains(message, strings.TrimSpace(string(text)))
}
