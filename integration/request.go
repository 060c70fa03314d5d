package integration

import (
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Request shows what a call sends, before credentials are added.
type Request struct {
	// Method and URL are empty for an action that the embedding program supplies.
	Method string      `json:"method,omitempty"`
	URL    string      `json:"url,omitempty"`
	Header http.Header `json:"header,omitempty"`
	// Body gives each file as its size and hash.
	Body string `json:"body,omitempty"`
	// Auth lists the credentials that are added last: secret.NAME, or oauth2.
	Auth []string `json:"auth,omitempty"`
}

// String lays the request out as HTTP does. It holds the caller's text, which a
// terminal or a page must escape.
func (r Request) String() string {
	lines := []string{strings.TrimSpace(r.Method + " " + r.URL)}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		lines = append(lines, name+": "+strings.Join(r.Header[name], ", "))
	}
	if r.Body != "" {
		lines = append(lines, "", r.Body)
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), "\n")
}

// shown returns the request as a person is shown it.
func (p *prepared) shown() Request {
	r := Request{Method: p.request.Method, Header: p.request.Header.Clone(), Body: p.request.Shown}
	if p.request.URL != nil {
		r.URL = p.request.URL.String()
	}
	r.Auth = p.tool.References()
	return r
}

// empty reports whether the request shows nothing, as when a host kept only a call's tool, inputs and digest.
func (r Request) empty() bool { return r.identical(Request{}) }

// sameAs reports whether two requests say the same. The order of named values does not count, because
// it follows that of the inputs, which a host's database may have changed, as PostgreSQL's jsonb does.
func (r Request) sameAs(other Request) bool {
	return r.identical(other) || r.sorted().identical(other.sorted())
}

func (r Request) identical(other Request) bool {
	return r.Method == other.Method && r.URL == other.URL && r.Body == other.Body &&
		slices.Equal(r.Auth, other.Auth) && maps.EqualFunc(r.Header, other.Header, slices.Equal)
}

// sorted returns the request with the values of its query, cookies and body in order of name.
func (r Request) sorted() Request {
	if path, query, found := strings.Cut(r.URL, "?"); found {
		r.URL = path + "?" + sortByName(query, "&", "=")
	}
	r.Header = r.Header.Clone()
	for i, cookies := range r.Header["Cookie"] {
		r.Header["Cookie"][i] = sortByName(cookies, "; ", "=")
	}
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // Without one, the body is a tool call.
	boundary := parameters["boundary"]
	switch {
	case boundary != "":
		// The boundary is a hash of the parts in their order. A part is named by its headers.
		r.Header["Content-Type"][0] = mediaType
		r.Body = sortByName(r.Body, "--"+boundary, "\r\n\r\n")
	case mediaType == "application/x-www-form-urlencoded":
		r.Body = sortByName(r.Body, "&", "=")
	case mediaType == "" || strings.Contains(mediaType, "json"):
		r.Body = sortMembers(r.Body)
	}
	return r
}

// sortByName sorts the items of a list by the name that starts each. Items of one name keep their order.
func sortByName(list, separator, endOfName string) string {
	items := strings.Split(list, separator)
	slices.SortStableFunc(items, func(a, b string) int {
		nameA, _, _ := strings.Cut(a, endOfName)
		nameB, _, _ := strings.Cut(b, endOfName)
		return strings.Compare(nameA, nameB)
	})
	return strings.Join(items, "\x00")
}

// sortMembers sorts the objects in JSON, which may follow a word such as "tools/call". Other text is left as it is.
func sortMembers(text string) string {
	start := max(0, strings.IndexAny(text, "{["))
	value := jsontext.Value(text[start:])
	if value.Format(jsontext.ReorderRawObjects(true)) != nil {
		return text
	}
	return text[:start] + string(value)
}
