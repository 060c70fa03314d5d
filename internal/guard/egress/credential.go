package egress

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Credential is a value to send in a query parameter if Query is set, and in a header if not.
type Credential struct{ Header, Query, Value string }

// Attach adds the credential in place of anything of its name.
func (c Credential) Attach(req *http.Request) {
	if c.Query == "" {
		value := c.Value
		if others := req.Header.Get("Cookie"); others != "" && strings.EqualFold(c.Header, "Cookie") {
			value += "; " + others
		}
		req.Header.Set(c.Header, value)
		return
	}
	pairs := slices.DeleteFunc(strings.Split(req.URL.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // one that cannot be read is not this one
		return pair == "" || name == c.Query
	})
	value := strings.ReplaceAll(url.QueryEscape(c.Value), "+", "%20")
	req.URL.RawQuery = strings.Join(append(pairs, url.QueryEscape(c.Query)+"="+value), "&")
}
