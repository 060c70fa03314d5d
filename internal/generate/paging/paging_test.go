package paging_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/paging"
)

func FuzzFind(f *testing.F) {
	f.Add(`<?page=2&q=a;b%>; title="\""; rel=next`, `[1]`)
	f.Add(``, `{"a":{"items":[{"id":1}],"has_more":true},"links":[{"rel":"next","href":"?cursor=c&owner=b"}]}`)
	f.Add(``, `{"next":{"page":2},"count":9,"nextCursor":{"a":1},"x":[1`)
	call := paging.Call{
		Inputs: []paging.Input{
			{Name: "cursor", Wire: "cursor", InQuery: true},
			{Name: "owner", Wire: "owner", InQuery: true, Pinned: true, Value: []byte(`"a"`)},
			{Name: "page", Wire: "page", InQuery: true},
			{Name: "starting_after", Wire: "starting_after", InQuery: true},
		},
		Schema: []byte(`{"properties":{"cursor":{"type":"string"},"page":{"type":"integer"},"starting_after":{}}}`),
		Given:  []byte(`{}`),
		URL:    &url.URL{Scheme: "https", Host: "api.test", Path: "/items", RawQuery: "owner=a"},
		Reads:  true,
	}
	f.Fuzz(func(t *testing.T, link, body string) {
		next := paging.Find(call, http.Header{"Link": {link}}, []byte(body))
		joined := paging.Join([][]byte{[]byte(body), []byte(link), []byte(body)})
		if !json.Valid([]byte(body)) {
			return
		}
		var inputs map[string]json.RawMessage
		if next.Inputs != nil && (json.Unmarshal(next.Inputs, &inputs) != nil || inputs["owner"] != nil) {
			t.Errorf("the next inputs are %s", next.Inputs)
		}
		if link == "" && strings.ContainsAny(body[:1], "[{") && !json.Valid(joined) {
			t.Errorf("the pages give %s", joined)
		}
	})
}
