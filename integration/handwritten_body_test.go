package integration_test

import (
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// uploader generates a tool named send. In the request, $NAME stands for that input's expression.
func uploader(t *testing.T, url, request, inputs string) (*toolspec.Set, error) {
	expressions := strings.NewReplacer("$f", `"${{ inputs.f }}"`, "$a", `"${{ inputs.a }}"`)
	def, err := integration.Parse([]byte(`integration: acme
actions: {send: {request: {method: POST, url: "` + url + `", ` + expressions.Replace(request) + `}}}
tools: {send: {does: send, description: Sends., inputs: {` + inputs + `}}}`))
	if err != nil {
		return nil, err
	}
	return integration.Generate(t.Context(), def, integration.Options{})
}

// echoBody answers with a request's media type, and its body or each of its parts.
func echoBody(w http.ResponseWriter, r *http.Request) {
	mediaType, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	_, _ = io.WriteString(w, mediaType+" ")
	if parameters["boundary"] == "" {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
		return
	}
	var parts []string
	reader := multipart.NewReader(r.Body, parameters["boundary"])
	for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
		data, _ := io.ReadAll(part)
		parts = append(parts, part.FormName()+"("+part.FileName()+","+part.Header.Get("Content-Type")+")"+string(data))
	}
	_, _ = io.WriteString(w, strings.Join(parts, " "))
}

const (
	partsHeader  = "headers: {content-type: multipart/form-data}, "
	binarySchema = "{type: string, format: binary}"
)

func TestAHandWrittenToolSendsFiles(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(echoBody))
	defer server.Close()
	const file = `{"filename":"a.png","base64":"aGk="}`
	for _, c := range []struct{ request, inputs, call, want string }{
		{`body: {title: $a, doc: $f, v: 2}`, `f: {type: file}, a: {type: string}`, `{"f":` + file + `,"a":"Hi"}`,
			"multipart/form-data title(,)Hi doc(a.png,image/png)hi v(,)2"},
		{`body: $f`, `f: {type: file}`, `{"f":` + file + `}`, "image/png hi"},
		{`body: {title: $a, doc: $f}`, `f: {type: file}, a: {type: object}`, `{"a":{"base64":"aGk="}}`,
			`multipart/form-data title(,application/json){"base64":"aGk="}`},
		{partsHeader + `body: {doc: $f}`, `f: {schema: {type: array, items: ` + binarySchema + `}}`, `{"f":[` + file + `,` + file + `]}`,
			"multipart/form-data doc(a.png,image/png)hi doc(a.png,image/png)hi"},
		{partsHeader + `body: $a`, `a: {type: object}`, `{"a":{"x":[1,2]}}`, "multipart/form-data x(,)1 x(,)2"},
		{`body: $f`, `f: {type: file}`, `{"f":{"contentType":"image/gif","base64":"aGk="}}`, "image/gif hi"},
		{`headers: {Content-Type: application/zip}, body: $f`, `f: {schema: ` + binarySchema + `}`, `{"f":` + file + `}`, "application/zip hi"},
		{`body: {doc: $f}`, `f: {schema: ` + binarySchema + `}`, `{"f":"text"}`, `application/json {"doc":"text"}`},
	} {
		set, err := uploader(t, server.URL, c.request, c.inputs)
		Must(t, err)
		var saved strings.Builder
		Must(t, set.WriteJSON(&saved))
		set, err = toolspec.ParseSet([]byte(saved.String()))
		Must(t, err)
		call, err := integration.Prepare(set, "send", []byte(c.call))
		Must(t, err)
		answer, err := integration.Send(t.Context(), set, call, integration.Options{AllowHosts: []string{"127.0.0.1"}})
		Must(t, err)
		Equal(t, string(answer.Body), c.want)
	}
}

func TestAHandWrittenBodyThatCannotBeWrittenIsRefused(t *testing.T) {
	for _, c := range []struct{ request, inputs, want string }{
		{`query: {doc: $f}`, `f: {type: file}`, "can stand only as the whole body or as a field"},
		{`body: {outer: {doc: $f}}`, `f: {type: file}`, "can stand only as the whole body or as a field"},
		{`body: $f`, `f: {schema: {type: array, items: ` + binarySchema + `}}`, "is a list of files"},
		{`headers: {Content-Type: application/json}, body: {doc: $f}`, `f: {type: file}`, "whose body is multipart"},
		{partsHeader + `body: $f`, `f: {type: file}`, "whose body is one file"},
		{partsHeader + `body: $a`, `a: {type: string}`, "not an object"},
		{`headers: {Content-Type: application/xml}, body: {a: $a}`, `a: {type: string}`, "Content-Type: does not suit the tool send, whose body is JSON"},
		{`headers: {Content-Type: text/plain}, body: $a`, `a: {type: object}`, "whose body is JSON"},
	} {
		_, err := uploader(t, "https://acme.example", c.request, c.inputs)
		Says(t, err, c.want)
	}
}
