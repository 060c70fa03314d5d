package relay

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// substitute puts each value where a credential goes, and nowhere else. From a body, a
// path or a parameter such as text, an API would store it and show it to anyone.
func substitute(req *http.Request, body []byte, keys []Key) error {
	replaced := false
	for _, key := range keys {
		inHeader := key.intoHeaders(req)
		inQuery := key.intoQuery(req.URL)
		replaced = replaced || inHeader || inQuery
	}
	if replaced {
		return nil
	}
	// A stand-in that is anywhere else is refused here, since the API would only say that the key is wrong.
	for _, key := range keys {
		if place := key.misplaced(req, body); place != "" {
			return api.Errorf(api.NotAllowed, "the stand-in for %s is in %s, where its value is not put; "+
				"to send it in a header or query parameter, name that with spotlight secrets set --header or --query",
				key.Name, place)
		}
	}
	return nil
}

func (k Key) intoHeaders(req *http.Request) (replaced bool) {
	for name, values := range req.Header {
		bound := slices.ContainsFunc(k.Bindings, func(b integration.Binding) bool {
			return strings.EqualFold(b.Header, name)
		})
		for i, value := range values {
			if bound || name == "Authorization" || credentialHeader(name) && k.standsAlone(value) {
				values[i] = strings.ReplaceAll(value, k.StandIn, k.Value)
				replaced = replaced || values[i] != value
			}
		}
	}
	// An API key is often the whole of it, without the colon that req.BasicAuth asks for.
	scheme, encoded, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	plain, _ := base64.StdEncoding.DecodeString(encoded) // What is not base64 holds no stand-in.
	if strings.EqualFold(scheme, "Basic") && strings.Contains(string(plain), k.StandIn) {
		credentials := strings.ReplaceAll(string(plain), k.StandIn, k.Value)
		req.Header.Set("Authorization", scheme+" "+base64.StdEncoding.EncodeToString([]byte(credentials)))
		return true
	}
	return replaced
}

// standsAlone reports whether a header's value is the stand-in, after at most a scheme such as Bearer.
func (k Key) standsAlone(value string) bool {
	words := strings.Fields(value)
	return len(words) > 0 && len(words) <= 2 && words[len(words)-1] == k.StandIn
}

// credentialHeader reports whether a name is like X-Api-Key or Private-Token, and not one whose value APIs keep.
func credentialHeader(name string) bool {
	name = strings.ToLower(name)
	ends := func(word string) bool { return strings.HasSuffix(name, word) }
	has := func(word string) bool { return strings.Contains(name, word) }
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "auth", "authorization"}, ends) &&
		!slices.ContainsFunc([]string{"meta-", "idempoten", "partition", "routing", "cache", "dedup"}, has)
}

// intoQuery keeps the order and spelling of every other parameter.
func (k Key) intoQuery(u *url.URL) (replaced bool) {
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		spelled, value, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(spelled) // A name that cannot be read is no credential's.
		bound := slices.ContainsFunc(k.Bindings, func(b integration.Binding) bool {
			return b.Query != "" && b.Query == name
		})
		if bound && strings.Contains(value, k.StandIn) || credentialParameter(name) && value == k.StandIn {
			pairs[i] = spelled + "=" + strings.ReplaceAll(value, k.StandIn, k.escaped())
			replaced = true
		}
	}
	u.RawQuery = strings.Join(pairs, "&")
	return replaced
}

func (k Key) escaped() string { return strings.ReplaceAll(url.QueryEscape(k.Value), "+", "%20") }

// credentialParameter leaves out key and token, which many APIs take as data.
func credentialParameter(name string) bool {
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", ""), "-", "")
	return slices.Contains([]string{"apikey", "apitoken", "accesstoken", "authtoken"}, name)
}

// misplaced names a part of the request that holds the stand-in, or returns "".
func (k Key) misplaced(req *http.Request, body []byte) string {
	holds := func(parts ...string) bool { return strings.Contains(strings.Join(parts, " "), k.StandIn) }
	for name, values := range req.Header {
		if holds(values...) {
			return "the header " + name
		}
	}
	for name, values := range req.URL.Query() {
		if holds(values...) {
			return "the query parameter " + name
		}
	}
	switch {
	case holds(req.URL.Path):
		return "the path"
	case bytes.Contains(body, []byte(k.StandIn)):
		return "the body"
	}
	return ""
}
