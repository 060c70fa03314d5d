package integration_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// streaming sends the start of an answer, and then what end does.
func streaming(contentType, body string, end http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		text(body)(w, r)
		_ = http.NewResponseController(w).Flush()
		end(w, r)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func briefly(server *recorder) integration.Options {
	opts := trusting(server)
	opts.Limits.Call = time.Second
	return opts
}

// together runs the cases at once, since each only waits for the call limit.
func together[C any](t *testing.T, cases []C, test func(t *testing.T, c C)) {
	done := make(chan bool)
	for i, c := range cases {
		go func() { done <- t.Run(fmt.Sprint(i), func(t *testing.T) { test(t, c) }) }()
	}
	for range cases {
		<-done
	}
}

func TestAStreamThatOutlastsTheLimitGivesItsWholeItems(t *testing.T) {
	t.Parallel()
	type stream struct{ contentType, whole, rest string }
	together(t, []stream{
		{"text/event-stream", "data: a\n\nid: 2\ndata: b\n\n", "data: c\n"},
		{"text/event-stream; charset=utf-8", "data: a\r\n\r\n", "data: b\r\n"},
		{"text/event-stream", "data: a\r\r", "data: b\r"},
		{"text/event-stream", "", ""},
		{"application/x-ndjson", "{\"a\":1}\n{\"a\":2}\n", `{"a":`},
		{"application/jsonl", "{\"a\":1}\nnot JSON\n", "no"},
		{"application/json-seq", "\x1e{\"a\":1}\n", "\x1e{\n"},
		{"application/geo+json-seq", "\x1e1\n\x1e2\n", ""},
		{"application/json", "{\"type\":\"ADDED\"}\n", ""},
		{"application/json", "{\n \"a\": \"}\"\n}{\"b\":9007199254740993}", "{\n \"c\": {}\n"},
		{"application/json", "1\n22\n", "33"},
		{"application/json;stream=watch", "", ""},
		{"text/plain", "[INFO] one\n2027-01-02 two\n", "thr"},
	}, func(t *testing.T, c stream) {
		server := serve(t, streaming(c.contentType, c.whole+c.rest, hang))
		answer, err := approved(t, notesAt(t, server), "read", "", briefly(server))
		Must(t, err)
		Equal(t, string(answer.Body), c.whole)
		Holds(t, answer.Cut, "call limit of 1s")
		Equal(t, len(server.requests()), 1)
	})
}

func TestAWatchWithNoEventIsAnEmptyStream(t *testing.T) {
	t.Parallel()
	const pods = `{openapi: 3.0.3, info: {title: Pods}, paths: {
  /watch/pods: {get: {operationId: old}},
  /pods: {get: {operationId: list, parameters: [{name: watch, in: query, schema: {type: boolean}}]}}}}`
	type watch struct {
		tool, inputs string
		isStream     bool
	}
	watches := []watch{{"old", `{}`, true}, {"list", `{"watch":true}`, true}, {"list", `{"watch":false}`, false}}
	together(t, watches, func(t *testing.T, c watch) {
		server := serve(t, streaming("application/json", "", hang))
		answer, err := approved(t, Generate(t, pods, "baseUrl: "+server.URL), c.tool, c.inputs, briefly(server))
		if !c.isStream {
			Equal(t, errors.Is(err, integration.ErrLimit), true)
			return
		}
		Must(t, err)
		Holds(t, answer.Cut, "call limit of 1s")
	})
}

func TestAnyOtherUnfinishedAnswerFails(t *testing.T) {
	t.Parallel()
	sized := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		streaming("application/x-ndjson", "{}\n", hang)(w, r)
	}
	together(t, []http.HandlerFunc{
		streaming("application/json", "[\n{\"a\":1},\n{\"a\":2},\n", hang),
		streaming("application/json", "", hang),
		streaming("application/json", "1,Rex\n2,Tom\n", hang),
		streaming("text/plain", "{\n\"a\": 1,\n", hang),
		streaming("text/csv", "a,b\n1,2\n", hang),
		streaming("text/html", "<html>\n<body>\n", hang),
		streaming("image/png", "\x89PNG\r\n", hang),
		sized,
	}, func(t *testing.T, handler http.HandlerFunc) {
		server := serve(t, handler)
		answer, err := approved(t, notesAt(t, server), "read", "", briefly(server))
		Equal(t, errors.Is(err, integration.ErrLimit), true)
		Equal(t, answer, nil)
	})
}

func TestAStreamedWriteIsUnknownAndKeepsWhatArrived(t *testing.T) {
	t.Parallel()
	const started = "data: {\"job\":\"j-17\"}\n\n"
	together(t, []http.HandlerFunc{hang, drop}, func(t *testing.T, end http.HandlerFunc) {
		server := serve(t, streaming("text/event-stream", started+"data: {", end))
		answer, err := approved(t, notesAt(t, server), "write", "", briefly(server))
		Equal(t, errors.Is(err, integration.ErrUnknown), true)
		Equal(t, string(answer.Body), started)
		Holds(t, answer.Cut, "was cut")
		Equal(t, len(server.requests()), 1)
	})
}

func TestAReadIsNotSentAgainOnceItsStreamHasGivenItems(t *testing.T) {
	server := serve(t, streaming("text/event-stream", "data: a\n\ndata:", drop))
	answer, err := approved(t, notesAt(t, server), "read", "", trusting(server))
	Says(t, err, "the answer's body was lost")
	Equal(t, string(answer.Body), "data: a\n\n")
	Equal(t, len(server.requests()), 1)
}

func TestAStreamPastTheAnswerLimitFailsAndKeepsWhatArrived(t *testing.T) {
	const line = "{\"n\":1}\n"
	received := make(chan struct{}, 100)
	server := serve(t, streaming("application/x-ndjson", line, func(w http.ResponseWriter, r *http.Request) {
		<-received
		text(strings.Repeat(line, 100))(w, r)
	}))
	opts := trusting(server)
	opts.Limits.Answer = 20
	opts.Progress = func(string, int64, int64) { received <- struct{}{} }
	answer, err := approved(t, notesAt(t, server), "read", "", opts)
	Equal(t, errors.Is(err, integration.ErrLimit), true)
	Equal(t, string(answer.Body), line)
	Holds(t, answer.Cut, "answer limit of 20 bytes")
}

func withKey(server *recorder, opts integration.Options, value string) integration.Options {
	opts.Secret = secret(value, integration.Binding{Host: server.Listener.Addr().String(), Query: "key"})
	return opts
}

func TestACutStreamHoldsNoPartOfASecret(t *testing.T) {
	t.Parallel()
	const key = "first-line-of-the-key\nsecond-line"
	server := serve(t, streaming("text/plain", "got "+key+"\nagain first-line-of-the-key\nsec", hang))
	answer, err := approved(t, notesAt(t, server, "auth: {secrets: [secret.KEY]}"), "read", "", withKey(server, briefly(server), key))
	Must(t, err)
	Equal(t, string(answer.Body), "got [secret]\n")
}

func TestWarningsAndDeclaredHeadersReachTheCaller(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for _, name := range []string{
			"Warning", "Deprecation", "Sunset", "X-Message-Id", "X-Shard", "X-Undeclared",
			"Set-Cookie", "X-Refresh-Token", "X-Session-Id", "Authorization", "X-Acme",
			"X-Auth-Ticket", "X-Jwt-Assertion", "Authentication-Info", "X-Ticket-Id", "X-Functions-Key", "X-Sid",
		} {
			w.Header().Set(name, "about the-key-of-acme")
		}
		w.WriteHeader(http.StatusAccepted)
	})
	set := Generate(t, `
components:
  securitySchemes: {Key: {type: apiKey, in: header, name: x-acme}}
  responses: {Clash: {headers: {X-SHARD: {}}}}
paths:
  /mail:
    post:
      operationId: write
      responses:
        202: {headers: {x-message-id: {}, Set-Cookie: {}, X-Refresh-Token: {}, X-Session-Id: {}, Authorization: {}, X-ACME: {}}}
        201: {headers: {X-Auth-Ticket: {}, X-JWT-Assertion: {}, Authentication-Info: {}, X-Ticket-Id: {}}}
        200: {headers: {X-Functions-Key: {}, X-Sid: {}}}
        409: {$ref: "#/components/responses/Clash"}`, "baseUrl: "+server.URL, "auth: {secrets: [secret.KEY]}")
	answer, err := approved(t, set, "write", "", withKey(server, trusting(server), "the-key-of-acme"))
	Must(t, err)
	Equal(t, strings.Join(slices.Sorted(maps.Keys(answer.Header)), " "), "Deprecation Sunset Warning X-Message-Id X-Shard X-Ticket-Id")
	Equal(t, answer.Header.Get("X-Message-Id"), "about [secret]")

	// A call that waits outlives a change to them.
	undeclared := *Tool(t, set, "write")
	undeclared.AnswerHeaders = nil
	Equal(t, undeclared.Digest(), Tool(t, set, "write").Digest())
}

func TestNotModifiedIsNoFailure(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) })
	for _, tool := range []string{"read", "write"} {
		answer, err := approved(t, notesAt(t, server), tool, "", trusting(server))
		Must(t, err)
		Equal(t, answer.Status, http.StatusNotModified)
	}
}

func inUTF16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	Must(t, err)
	return encoded
}

func TestTextInADeclaredCharset(t *testing.T) {
	const declaration = `<?xml version="1.0" encoding="ISO-8859-2"?>`
	for _, c := range []struct{ contentType, body, text string }{
		{"text/plain; charset=ISO-8859-1", "caf\xe9", "café"},
		{`text/csv; Charset="windows-1251"`, "\xc4\xe0", "Да"},
		{"application/json;charset=Shift_JIS", "\"\x93\xfa\x96\x7b\"", `"日本"`},
		{"text/plain; charset=iso-2022-jp", "\x1b$BF|K\\\x1b(B", "日本"},
		{"text/plain; charset=utf-16", inUTF16(t, unicode.BigEndian, unicode.UseBOM, "café"), "café"},
		{"text/csv", inUTF16(t, unicode.LittleEndian, unicode.UseBOM, "a,é"), "a,é"},
		{"application/xml", declaration + "<a>\xb3</a>", declaration + "<a>ł</a>"},
		{"text/plain; charset=ISO-8859-1", "café", "café"},
		{"text/plain; charset=UTF-16", inUTF16(t, unicode.BigEndian, unicode.IgnoreBOM, "café"), "café"},
		{"text/plain; charset=UTF-16", inUTF16(t, unicode.LittleEndian, unicode.IgnoreBOM, "café"), "café"},
		{"text/xml", `<?xml version="1.0" encoding="utf-16"?><é/>`, `<?xml version="1.0" encoding="utf-16"?><é/>`},
		{"application/json; charset=utf-16", `{"é":1}`, `{"é":1}`},
		{"text/plain; charset=utf-32", "\x00\x00\x00\xe9", "é"},
		{"text/plain", "\xff\xfe\x00\x00\xe9\x00\x00\x00", "é"},
		{"text/plain", "caf\xe9", ""},
		{"text/plain; charset=unheard-of", "caf\xe9", ""},
		{"application/pdf; charset=ISO-8859-1", "%PDF\xe9", ""},
	} {
		server := serve(t, streaming(c.contentType, c.body, text("")))
		answer, err := approved(t, notesAt(t, server), "read", "", trusting(server))
		Must(t, err)
		got, isText := answer.Text()
		Equal(t, string(got), c.text)
		Equal(t, isText, c.text != "")
		Equal(t, string(answer.Body), c.body)
	}
}

func TestASecretIsRedactedInAnyCharset(t *testing.T) {
	for contentType, body := range map[string]string{
		"text/plain; charset=utf-32le": strings.Join(strings.Split("\xe9 cl\xe9-of-acme", ""), "\x00\x00\x00") + "\x00\x00\x00",
		"text/plain; charset=latin1":   "\xe9 cl\xe9-of-acme",
		"text/plain; charset=utf-16le": inUTF16(t, unicode.LittleEndian, unicode.IgnoreBOM, "é clé-of-acme"),
	} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.WriteHeader(http.StatusForbidden)
			text(body)(w, r)
		})
		set := notesAt(t, server, "auth: {secrets: [secret.KEY]}")
		answer, err := approved(t, set, "read", "", withKey(server, trusting(server), "clé-of-acme"))
		Says(t, err, "403 Forbidden: é [secret]")
		Equal(t, answer.ContentType+" "+string(answer.Body), "text/plain; charset=utf-8 é [secret]")
	}
}
