package mask_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func maskingTool() *toolspec.Tool {
	return &toolspec.Tool{
		Sensitive: []string{"salary"},
		HTTP:      &toolspec.HTTP{Inputs: map[string]toolspec.Place{"renamed": {Name: "X-Api-Key"}}},
		InputSchema: []byte(`{"properties": {
			"user": {"$ref": "#/$defs/user"},
			"byName": {"properties": {"count": {}}, "additionalProperties": {"format": "password"}}},
		"$defs": {"user": {"allOf": [{"properties": {"word": {"anyOf": [{"format": "password"}, {"type": "null"}]}}}],
			"properties": {"deputies": {"items": {"$ref": "#/$defs/user"}}}}}}`),
	}
}

func TestCredentialsAreMaskedAtAnyDepth(t *testing.T) {
	t.Parallel()
	for inputs, want := range map[string]string{
		`{"word": "a", "pageToken": "b", "user": {"salary": 1}}`:  `{"word": "a", "pageToken": "b", "user": {"salary": 1}} `,
		`{"salary": 1.50, "renamed": "a\"b"}`:                     `{"salary": "[secret]", "renamed": "[secret]"} 1.50,a"b`,
		`{"user": {"deputies": [{"word": "a"}, {"word": null}]}}`: `{"user": {"deputies": [{"word": "[secret]"}, {"word": null}]}} a`,
		`{"byName": {"count": 1, "ann": "a"}}`:                    `{"byName": {"count": 1, "ann": "[secret]"}} a`,
		`{"x": [{"pass\u0077ord": {"old": "a", "new": [2]}}]}`:    `{"x": [{"pass\u0077ord": "[secret]"}]} a,2`,
		`{"password": true}`:                                      `{"password": true} `,
		`{"password": "a"`:                                        ` `,
	} {
		masked, values := maskingTool().MaskInputs([]byte(inputs))
		testkit.Equal(t, string(masked)+" "+strings.Join(values, ","), want)
	}
}

func FuzzMaskInputs(f *testing.F) {
	f.Add(`{"user": {"deputies": [{"word": "a"}]}, "salary": [1, {"a": 2}]}`)
	f.Fuzz(func(t *testing.T, inputs string) {
		masked, _ := maskingTool().MaskInputs([]byte(inputs))
		if masked == nil {
			return
		}
		testkit.Equal(t, json.Valid(masked), true)
		again, _ := maskingTool().MaskInputs(masked)
		testkit.Equal(t, string(again), string(masked))
	})
}
