package relay_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/relay"
)

const value, escaped, standIn = "sk/real+key", "sk%2Freal%2Bkey", "standinABC"

// acme returns a relay with one key for a host, and the host's URL.
func acme(t *testing.T, host http.HandlerFunc) (relay.Relay, string) {
	server := httptest.NewServer(host)
	t.Cleanup(server.Close)
	bound := server.Listener.Addr().String()
	return relay.Relay{
		Keys: []relay.Key{{Name: "ACME", StandIn: standIn, Secret: integration.Secret{Value: value, Bindings: []integration.Binding{
			{Host: bound, Header: "x-acme"}, {Host: bound, Query: "appid"}, {Host: "elsewhere.example", Header: "X-Elsewhere"},
		}}}},
		Hidden: []string{value, "12345678"}, Silence: time.Minute,
		Reach: func(named []string) integration.Options { return integration.Options{TrustHosts: named} },
	}, server.URL
}

// send returns the whole answer as text. Each header is "Name: value".
func send(t *testing.T, r relay.Relay, method, target, body string, headers ...string) (string, error) {
	asked := api.Relayed{Server: "acme", Method: method, URL: target, Header: http.Header{}, Body: []byte(body)}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		asked.Header[name] = []string{value}
	}
	resp, err := r.Send(t.Context(), asked)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	var text strings.Builder
	resp.Header.Del("Date")
	err = resp.Write(&text)
	return text.String(), err
}

func basic(plain string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(plain)) }

func TestPlainHTTPNeedsABindingWithItsPort(t *testing.T) {
	r, base := acme(t, func(http.ResponseWriter, *http.Request) { t.Error("a listener that no binding names was reached") })
	r.Keys[0].Bindings = []integration.Binding{{Host: "127.0.0.1"}}
	_, err := send(t, r, "GET", base, "", "Authorization: Bearer "+standIn)
	testkit.Says(t, err, "bind it to "+strings.TrimPrefix(base, "http://"))
}

func TestTheValueGoesOnlyWhereACredentialDoes(t *testing.T) {
	got := make(chan *http.Request, 1)
	r, base := acme(t, func(_ http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		req.Header.Set("Body", string(body))
		got <- req
	})
	for header, want := range map[string]string{
		"Authorization: Bearer " + standIn:      "Bearer " + value,
		"authorization: Token token=" + standIn: "Token token=" + value,
		"Authorization: " + basic("a:"+standIn): basic("a:" + value),
		"Authorization: " + basic(standIn):      basic(value),
		"X-Acme: id=" + standIn + "; v=2":       "id=" + value + "; v=2",
		"X-Api-Key: " + standIn:                 value,
		"Private-Token: Bearer " + standIn:      "Bearer " + value,
		"X-Api-Key: a note about " + standIn:    "a note about " + standIn,
		"X-Elsewhere: " + standIn:               standIn,
		"Idempotency-Key: " + standIn:           standIn,
		"X-Amz-Meta-Token: " + standIn:          standIn,
		"User-Agent: " + standIn:                standIn,
		"Proxy-Authorization: Basic " + standIn: "",
		"Range: Bytes=0-3":                      "",
		"Range: 0-9":                            "0-9",
		"Accept-Encoding: br":                   "gzip",
		"Accept-Charset: utf-16":                "",
		"Host: elsewhere.example":               "",
	} {
		query := strings.ReplaceAll("?z=%7e&appid=$&api_key=$&text=$&key=$", "$", standIn)
		_, err := send(t, r, "POST", base+"/"+standIn+query, standIn, header)
		testkit.Must(t, err)
		req := <-got
		name, _, _ := strings.Cut(header, ":")
		testkit.Equal(t, req.Header.Get(name), want)
		testkit.Equal(t, "http://"+req.Host+req.RequestURI, base+"/"+standIn+strings.Replace(query, standIn, escaped, 2))
		testkit.Equal(t, req.Header.Get("Body"), standIn)
	}
}

func TestRefusalsSendNothing(t *testing.T) {
	r, base := acme(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	unbound := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another port was reached") }))
	defer unbound.Close()
	for _, c := range []struct{ method, target, body, header, says string }{
		{"GET", unbound.URL, "", "A: b", "no secret of the server acme is bound to " + unbound.URL},
		{"GET", "http://elsewhere.example/", "", "A: b", "is bound to http://elsewhere.example"},
		{"GET", strings.Replace(base, "//", "//ann@", 1), "", "A: b", "no user"},
		{"TRACE", base, "", "A: b", "TRACE is not relayed"},
		{"GET", base, "", "Upgrade: WebSocket", "a WebSocket is not relayed"},
		{"GET", base + "/bot" + standIn, "", "A: b", "ACME is in the path"},
		{"GET", base + "?key=" + standIn, "", "A: b", "in the query parameter key"},
		{"GET", base, "", "X-Who: " + standIn, "in the header X-Who"},
		{"POST", base, "secret=" + standIn, "A: b", "in the body"},
		{"POST", base, strings.Repeat(" ", api.MaxRelayed+1), "A: b", "past the limit of 32 MiB"},
	} {
		_, err := send(t, r, c.method, c.target, c.body, c.header)
		testkit.Says(t, err, c.says)
	}
	// A server that was not told to reaches no private address, whatever a secret is bound to.
	r.Reach = func([]string) integration.Options { return integration.Options{} }
	_, err := send(t, r, "GET", base, "")
	testkit.Equal(t, api.CodeOf(err), api.NotAllowed)
}

func packed(coding string, text []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w, _ = gzip.NewWriterLevel(&out, gzip.BestSpeed)
	case "deflate":
		w = zlib.NewWriter(&out)
	default:
		return text
	}
	_, _ = w.Write(text)
	_ = w.Close()
	return out.Bytes()
}

func TestAnswersAreRedacted(t *testing.T) {
	r, base := acme(t, func(w http.ResponseWriter, req *http.Request) {
		coding := req.FormValue("coding")
		w.Header().Set("Content-Encoding", coding)
		w.Header().Set("X-Seen", req.Header.Get("Authorization"))
		if req.Form.Has("flow") {
			w.Header().Set("Trailer", "X-Late")
		}
		for _, b := range packed(coding, fmt.Appendf(nil, `{"seen":%q,"query":%q}`, req.Header.Get("Authorization"), req.URL.RawQuery)) {
			if _, _ = w.Write([]byte{b}); req.Form.Has("flow") {
				w.(http.Flusher).Flush()
			}
		}
		w.Header().Set("X-Late", value)
	})
	for _, coding := range []string{"", "gzip", "deflate"} {
		for _, flow := range []string{"", "&flow"} {
			resp, err := r.Send(t.Context(), api.Relayed{
				Method: "GET", URL: base + "?appid=" + standIn + "&coding=" + coding + flow, Header: http.Header{"Authorization": {"Bearer " + standIn}},
			})
			testkit.Must(t, err)
			body, err := io.ReadAll(resp.Body)
			testkit.Must(t, err)
			testkit.Must(t, resp.Body.Close())
			testkit.Equal(t, string(body), `{"seen":"Bearer [secret]","query":"appid=[secret]&coding=`+coding+flow+`"}`)
			testkit.Equal(t, resp.Header.Get("X-Seen")+resp.Header.Get("Content-Encoding")+resp.Trailer.Get("X-Late"), "Bearer [secret]")
			testkit.Equal(t, resp.ContentLength == int64(len(body)), flow == "")
		}
	}
}

func TestAnswersInUTF16AreRedacted(t *testing.T) {
	r, base := acme(t, func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", req.Header.Get("Accept"))
		if req.URL.Path == "/flow" {
			w.(http.Flusher).Flush()
		}
		_, _ = io.WriteString(w, "\xff\xfe"+strings.Join(strings.Split("seen "+value, ""), "\x00")+"\x00")
	})
	for _, path := range []string{"/whole", "/flow"} {
		for _, contentType := range []string{"text/plain; charset=utf-16", "text/plain"} {
			answer, err := send(t, r, "GET", base+path, "", "Accept: "+contentType)
			testkit.Must(t, err)
			testkit.Holds(t, answer, "seen [secret]")
			testkit.Equal(t, strings.Contains(answer, "utf-16"), false)
		}
	}
}

func TestAnswersOfEachKind(t *testing.T) {
	bomb := packed("gzip", make([]byte, api.MaxRelayed+1))
	r, base := acme(t, func(w http.ResponseWriter, req *http.Request) {
		w.Header()["Content-Type"] = nil
		switch req.URL.Path {
		case "/moved":
			w.Header().Set("Location", "/next?"+req.URL.RawQuery+"&also="+url.QueryEscape("Bearer "+value))
			w.WriteHeader(http.StatusFound)
		case "/number":
			_, _ = io.WriteString(w, `{"account":12345678}`)
		case "/empty":
			w.WriteHeader(http.StatusNoContent)
		case "/twice":
			w.Header()["Content-Encoding"] = []string{"gzip", "gzip"}
			_, _ = w.Write(packed("gzip", packed("gzip", []byte(value))))
		case "/part":
			w.Header().Set("Content-Range", "bytes 0-3/11")
			w.WriteHeader(http.StatusPartialContent)
		case "/huge", "/short":
			w.Header().Set("Content-Length", strconv.Itoa(map[string]int{"/huge": api.MaxRelayed + 1, "/short": 9}[req.URL.Path]))
		case "/bomb":
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("Content-Length", strconv.Itoa(len(bomb)))
			_, _ = w.Write(bomb)
		default:
			t.Errorf("%s was asked for", req.URL.Path)
		}
	})
	for request, want := range map[string]string{
		"GET /moved":  "302 Found\r\nLocation: /next?appid=" + standIn + "&also=Bearer+[secret]\r\n",
		"GET /number": "Content-Length: 22\r\n\r\n" + `{"account":"[secret]"}`,
		"GET /empty":  "204 No Content\r\n\r\n",
		"HEAD /short": "Content-Length: 9\r\n\r\n",
		"GET /twice":  `encoded as "gzip, gzip"`,
		"GET /part":   "a range of bytes",
		"GET /huge":   "past the limit of 32 MiB",
		"GET /bomb":   "past the limit of 32 MiB",
		"GET /short":  "unexpected EOF",
	} {
		method, path, _ := strings.Cut(request, " ")
		answer, err := send(t, r, method, base+path+"?appid="+standIn, "")
		testkit.Holds(t, fmt.Sprint(answer, err), want)
	}
}

func TestASilentHostIsGivenUp(t *testing.T) {
	r, base := acme(t, func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path == "/stream" {
			w.(http.Flusher).Flush()
		}
		<-req.Context().Done()
	})
	r.Silence = 50 * time.Millisecond
	for _, path := range []string{"/", "/stream"} {
		_, err := send(t, r, "GET", base+path, "")
		testkit.Says(t, err, "nothing came for the limit of 50ms")
	}
}
