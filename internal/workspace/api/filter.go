package api

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// textFields returns the filter's text fields, by their names in a query.
func (f *Filter) textFields() map[string]*string {
	return map[string]*string{
		"tool":     &f.Tool,
		"state":    (*string)(&f.State),
		"decision": (*string)(&f.Decision),
		"caller":   &f.Caller,
		"run":      &f.Run,
		"for":      &f.For,
		"before":   &f.Before,
		"after":    &f.After,
		"words":    &f.Words,
	}
}

// Past returns the filter for the page that follows the call with this id.
func (f Filter) Past(id string) Filter {
	if f.Oldest {
		f.After = id
	} else {
		f.Before = id
	}
	return f
}

// Query writes the filter as a URL's query.
func (f Filter) Query() string {
	query := url.Values{"limit": {strconv.Itoa(f.Limit)}}
	for name, value := range f.textFields() {
		if *value != "" {
			query.Set(name, *value)
		}
	}
	if !f.Since.IsZero() {
		query.Set("since", f.Since.Format(time.RFC3339Nano))
	}
	if f.Oldest {
		query.Set("order", "oldest")
	}
	return query.Encode()
}

// ParseFilter reads a filter from a URL's query.
func ParseFilter(query url.Values) (f Filter, err error) {
	for name, value := range f.textFields() {
		*value = query.Get(name)
	}
	if query.Has("limit") {
		f.Limit, err = strconv.Atoi(query.Get("limit"))
		if err != nil || f.Limit < 0 {
			return f, errors.New("the limit must be a whole number, or 0 for all")
		}
	}
	if query.Has("since") {
		f.Since, err = time.Parse(time.RFC3339, query.Get("since"))
		if err != nil {
			return f, errors.New("since must be a time such as 2027-01-31T09:00:00Z")
		}
	}
	if f.Words != "" && f.State != Waiting {
		return f, errors.New("words are sought only among the calls in the state waiting")
	}
	f.Oldest = query.Get("order") == "oldest"
	return f, errors.Join(
		oneOf("order", query.Get("order"), "newest", "oldest"),
		oneOf("state", f.State, States()...),
		oneOf("decision", f.Decision, Decisions()...))
}

func oneOf[T ~string](name string, value T, known ...T) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	var names []string
	for _, k := range known {
		names = append(names, string(k))
	}
	return fmt.Errorf("the %s must be one of %s, not %q", name, strings.Join(names, ", "), value)
}
