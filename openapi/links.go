package openapi

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// links lists the operations that take values from an operation's successful answers.
// A link is only a hint, so one that cannot be followed is left out.
func (d *description) links(op *operation) []toolspec.Link {
	var links []toolspec.Link
	responses, _ := d.answers.Refs.Follow(op.responses)
	for status, response := range responses.Members() {
		if !strings.HasPrefix(status, "2") && (status != "default" || responses.Len() > 1) {
			continue
		}
		response, _ = d.answers.Refs.Follow(response)
		for _, n := range response.Get("links").Members() {
			n, _ = d.answers.Refs.Follow(n)
			link := toolspec.Link{Operation: d.linkedRoute(n), Parameters: filledParameters(n)}
			if link.Operation != "" && len(link.Parameters) > 0 {
				links = append(links, link)
			}
		}
	}
	return links
}

// linkedRoute returns the method and path that a link leads to, or "" if they are not of this description.
func (d *description) linkedRoute(link document.Node) string {
	if id := link.Get("operationId"); id.Given() {
		return d.routesByID()[id.Text()]
	}
	fragment, isLocal := strings.CutPrefix(link.Get("operationRef").Text(), "#")
	pointer, err := url.PathUnescape(fragment)
	if !isLocal || err != nil {
		return ""
	}
	keys := slices.Collect(jsontext.Pointer(pointer).Tokens())
	if len(keys) != 3 || keys[0] != "paths" {
		return ""
	}
	return strings.ToUpper(keys[2]) + " " + keys[1]
}

// filledParameters names the parameters that a link takes from the answer, and not from the request or a constant.
func filledParameters(link document.Node) []string {
	var names []string
	for name, value := range link.Get("parameters").Members() {
		if !strings.Contains(value.Text(), "$response.") {
			continue
		}
		// A name may have its location in front, as in "path.id".
		if location, bare, qualified := strings.Cut(name, "."); qualified && slices.Contains(locations, location) {
			name = bare
		}
		names = append(names, strings.Clone(name))
	}
	return names
}

func routesByID(operations []source.Operation) map[string]string {
	routes := make(map[string]string, len(operations))
	for i := range operations {
		if op := &operations[i]; op.ID != "" {
			routes[op.ID] = op.Method + " " + op.Path
		}
	}
	return routes
}
