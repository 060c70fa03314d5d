// These tests compile only with the changes that ../../../change_test.go makes.
package use

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const description = `{"procedures": [
	{"name": "getNote", "reads": true, "parameters": ["id"]},
	{"name": "deleteNote", "parameters": ["id"]}
]}`

func parse(t *testing.T, url, settings string) *integration.Definition {
	t.Helper()
	text := fmt.Sprintf("{integration: notes, rpc: {url: %q, document: %s, %s}}", url, description, settings)
	def, err := integration.Parse([]byte(text))
	Must(t, err)
	return def
}

// generate returns the tools as a host that has saved them reads them back.
func generate(t *testing.T, def *integration.Definition) *toolspec.Set {
	t.Helper()
	set, err := integration.Generate(t.Context(), def, integration.Options{})
	Must(t, err)
	var saved bytes.Buffer
	Must(t, set.WriteJSON(&saved))
	set, err = toolspec.ParseSet(saved.Bytes())
	Must(t, err)
	return set
}

func serve(t *testing.T, answer func(r *http.Request, body string) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, answer(r, string(body)))
	}))
	t.Cleanup(server.Close)
	return server.URL + "/rpc"
}

func wantSensitiveChange(t *testing.T, before, after *toolspec.Set) {
	t.Helper()
	diff, err := toolspec.Diff(before, after)
	Must(t, err)
	Holds(t, fmt.Sprint(diff), string(toolspec.Sensitive))
}

func TestTheNewKindOfSource(t *testing.T) {
	url := serve(t, func(_ *http.Request, body string) string {
		if strings.Contains(body, "missing") {
			return `{"fault":"no such note"}`
		}
		return body
	})
	opts := integration.Options{AllowHosts: []string{"127.0.0.1"}}

	bare, err := integration.Read(t.Context(), "notes", strings.NewReader(description), "", opts)
	Must(t, err)
	Equal(t, bare.Definition.SourceInfo().Kind, "rpc")
	Equal(t, slices.Contains(integration.Kinds(), "rpc"), true)
	_, err = integration.Parse([]byte("integration: notes\nrpc:\n  url: nowhere\n  verison: 1"))
	Says(t, err, "3: rpc.url: must be a whole", `4: rpc.verison: unknown key; did you mean "version"?`)

	def := parse(t, url, "version: 1, tools: {adjust: {'*': {inputs: {id: {as: note}}}}}")
	set := generate(t, def)
	Equal(t, Names(set), "delete-note! get-note")

	call, err := integration.Prepare(set, "delete-note", []byte(`{"note":"7"}`))
	Must(t, err)
	_, err = integration.Send(t.Context(), set, call, opts)
	Equal(t, errors.Is(err, integration.ErrWaits), true)
	opts.Approved = call.Digest
	answer, err := integration.Send(t.Context(), set, call, opts)
	Must(t, err)
	Equal(t, string(answer.Body), `{"deleteNote":{"id":"7"}}`)

	// A field of the binding that no other code knows of is inside the approval and the diff.
	laterDef := parse(t, url, "version: 2, tools: {adjust: {'*': {inputs: {id: {as: note}}}}}")
	later := generate(t, laterDef)
	_, err = integration.Send(t.Context(), later, call, opts)
	Equal(t, errors.Is(err, integration.ErrChanged), true)
	wantSensitiveChange(t, set, later)
	Equal(t, def.ReadsLike(laterDef), false)
	Equal(t, def.ReadsLike(parse(t, url, "version: 1")), true)

	read, err := integration.Prepare(set, "get-note", []byte(`{"note":"missing"}`))
	Must(t, err)
	_, err = integration.Send(t.Context(), set, read, opts)
	Says(t, err, "no such note")
}

func TestTheNewKindOfCredential(t *testing.T) {
	const key = "a-signing-key"
	url := serve(t, func(r *http.Request, body string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(r.Method + r.URL.Path + body))
		if r.Header.Get("Signature") != hex.EncodeToString(mac.Sum(nil)) {
			return `{"fault":"the signature is wrong"}`
		}
		return `{"signedWith":"` + key + `"}`
	})
	boundTo := func(host string) func(context.Context, string) (integration.Secret, error) {
		return func(context.Context, string) (integration.Secret, error) {
			return integration.Secret{Value: key, Bindings: []integration.Binding{{Host: host}}}, nil
		}
	}

	_, err := integration.Parse([]byte("{integration: notes, rpc: {auth: {signature: not a name}}}"))
	Says(t, err, "rpc.auth.signature: must be the name")

	set := generate(t, parse(t, url, "auth: {signature: KEY}"))
	Equal(t, strings.Join(set.Tools[0].Auth.SecretNames(), " "), "KEY")
	call, err := integration.Prepare(set, "delete-note", []byte(`{"id":"7"}`))
	Must(t, err)
	Holds(t, call.Request.Masked().String(), "Signature: [secret]")

	opts := integration.Options{AllowHosts: []string{"127.0.0.1"}, Approved: call.Digest}
	Equal(t, errors.Is(integration.CheckSecrets(t.Context(), set, call, opts), integration.ErrNoSecret), true)
	opts.Secret = boundTo("other.example")
	Equal(t, errors.Is(integration.CheckSecrets(t.Context(), set, call, opts), integration.ErrNotAllowed), true)
	opts.Secret = boundTo("127.0.0.1")
	answer, err := integration.Send(t.Context(), set, call, opts)
	Must(t, err)
	Equal(t, string(answer.Body), `{"signedWith":"[secret]"}`)

	later := generate(t, parse(t, url, "auth: {signature: OTHER}"))
	_, err = integration.Send(t.Context(), later, call, opts)
	Equal(t, errors.Is(err, integration.ErrChanged), true)
	wantSensitiveChange(t, set, later)
}
