package web

import (
	"net/url"
	"strings"
)

// maxRows bounds a page of tools, runs or calls.
const maxRows = 200

// chosen returns those of a form's fields that have a value, without the spaces that a phone's keyboard adds.
func chosen(form url.Values, names ...string) url.Values {
	values := url.Values{}
	for _, name := range names {
		if value := strings.TrimSpace(form.Get(name)); value != "" {
			values.Set(name, value)
		}
	}
	return values
}

// pageLink returns the address of another page of a list, with the same filters.
func pageLink(path string, filters url.Values, name, value string) string {
	query := url.Values{name: {value}}
	for filter, values := range filters {
		query[filter] = values
	}
	return path + "?" + query.Encode()
}

// An option is one choice in a filter's list.
type option struct {
	Value, Label string
	Selected     bool
}

func optionsOf[T ~string](selected string, values []T) []option {
	options := []option{{Label: "any"}}
	for _, value := range values {
		options = append(options, option{Value: string(value), Label: string(value), Selected: string(value) == selected})
	}
	return options
}
