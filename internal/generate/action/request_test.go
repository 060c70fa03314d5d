package action_test

import (
	"net/http"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestInputStaysTextInEachKindOfBody(t *testing.T) {
	inputs, err := wire.Parse("inputs", []byte(`{"x": "a&b=<c>"}`))
	if err != nil {
		t.Fatal(err)
	}
	const form = "application/x-www-form-urlencoded"
	for _, c := range []struct{ mediaType, template, want string }{
		{form, `{"note": "${{ inputs.x }}"}`, "note=a%26b%3D%3Cc%3E"},
		{form, `"to=1&note=${{ inputs.x }}"`, "to=1&note=a%26b%3D%3Cc%3E"},
		{"text/xml; charset=utf-8", `"<note>${{ inputs.x }}</note>"`, "<note>a&amp;b=&lt;c&gt;</note>"},
		{"text/html", `"<p>${{ inputs.x }}"`, "<p>a&amp;b=&lt;c&gt;"},
		{"text/xml", `"${{ inputs.x }}"`, "a&b=<c>"},
		{"text/plain", `"Note: ${{ inputs.x }}"`, "Note: a&b=<c>"},
		{"application/json", `{"note": "Note: ${{ inputs.x }}"}`, `{"note":"Note: a&b=<c>"}`},
	} {
		request := &toolspec.Request{Method: "POST", URL: "https://notes.example", Headers: map[string]string{"Content-Type": c.mediaType}, Body: []byte(c.template)}
		got, err := action.NewRequest(request, nil, inputs, http.Header{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if string(got.Body) != c.want {
			t.Errorf("%s %s: got %s, want %s", c.mediaType, c.template, got.Body, c.want)
		}
	}
}
