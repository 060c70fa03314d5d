package openapi

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// answerHeaders lists the headers that any of an operation's responses declares, less those of security schemes.
func (d *description) answerHeaders(op *operation) []string {
	var names []string
	responses, _ := d.answers.Refs.Follow(op.responses) // What cannot be followed declares nothing.
	for _, response := range responses.Members() {
		response, _ = d.answers.Refs.Follow(response)
		headers, _ := d.answers.Refs.Follow(response.Get("headers"))
		for name := range headers.Members() {
			name = strings.TrimSpace(name)
			if httpguts.ValidHeaderFieldName(name) && !d.isSchemeHeader(name) {
				names = append(names, http.CanonicalHeaderKey(strings.Clone(name)))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d *description) isSchemeHeader(name string) bool {
	return slices.ContainsFunc(d.credentials, func(c credential) bool {
		return c.In == inHeader && strings.EqualFold(c.Name, name)
	})
}
