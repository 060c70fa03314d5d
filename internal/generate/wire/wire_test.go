package wire_test

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func value(t *testing.T, json string) document.Node {
	t.Helper()
	n, err := wire.Parse("value", []byte(json))
	Must(t, err)
	return n
}

const (
	list   = `["blue","black"]`
	object = `{"R":100,"G":200}`
)

func TestQueryStyles(t *testing.T) {
	for _, c := range []struct {
		style   string
		explode bool
		value   string
		want    string
	}{
		{style: "form", value: list, want: "color=blue,black"},
		{style: "form", value: object, want: "color=R,100,G,200"},
		{style: "form", explode: true, value: list, want: "color=blue&color=black"},
		{style: "form", explode: true, value: object, want: "R=100&G=200"},
		{style: "form", value: `"a&b=c"`, want: "color=a%26b%3Dc"},
		{style: "form", value: "null", want: ""},
		{style: "spaceDelimited", value: list, want: "color=blue%20black"},
		{style: "pipeDelimited", value: list, want: "color=blue%7Cblack"},
		{style: "deepObject", value: object, want: "color%5BR%5D=100&color%5BG%5D=200"},
	} {
		style := wire.Style{Name: c.style, Explode: c.explode, Escape: wire.Escape}
		Equal(t, wire.Query("", style.Pairs("color", value(t, c.value))), c.want)
	}
}

func TestPathStyles(t *testing.T) {
	for _, c := range []struct {
		style   string
		explode bool
		value   string
		want    string
	}{
		{style: "simple", value: `"a/b"`, want: "a%2Fb"},
		{style: "simple", explode: true, value: object, want: "R=100,G=200"},
		{style: "label", value: list, want: ".blue,black"},
		{style: "label", explode: true, value: list, want: ".blue.black"},
		{style: "matrix", value: `""`, want: ";color"},
		{style: "matrix", explode: true, value: list, want: ";color=blue;color=black"},
		{style: "matrix", explode: true, value: object, want: ";R=100;G=200"},
	} {
		style := wire.Style{Name: c.style, Explode: c.explode, Escape: wire.Escape}
		Equal(t, style.Joined("color", value(t, c.value)), c.want)
	}
}

func TestANestedFormClearsWithNullAndAnEmptyList(t *testing.T) {
	style := wire.Style{Name: "deepObject", Escape: wire.Escape, InBody: true}
	pairs := style.Pairs("a", value(t, `{"items":[{"id":1}],"tags":["x"],"gone":null,"none":[],"same":{}}`))
	Equal(t, wire.Form(pairs), "a[items][0][id]=1&a[tags][]=x&a[gone]=&a[none]=")
}

func TestKeepingLeavesOnlyWholeEscapes(t *testing.T) {
	Equal(t, wire.Keeping("/")("a/b%2F%zz é"), "a/b%2F%25zz%20%C3%A9")
}

func TestASegmentCannotLeadToAnotherRoute(t *testing.T) {
	for _, escaped := range []string{"", ".", "%2E%2e", "a/../b", "a//b"} {
		Says(t, wire.CheckSegments("id", escaped), "id", "path segment")
	}
	Must(t, wire.CheckSegments("id", "a..b/.c"))
}

func TestABudgetStopsARequestThatFarOutgrowsItsInputs(t *testing.T) {
	items := "[" + strings.Repeat("1,", 2000) + "1]"
	budget := wire.NewBudget(len(items))
	style := wire.Style{Explode: true, Escape: wire.Escape, Budget: budget}
	style.Pairs("short", value(t, items))
	Must(t, budget.Err("ids"))

	style.Pairs(strings.Repeat("n", 1000), value(t, items))
	refused, isInputError := errors.AsType[*toolspec.InputError](budget.Err("ids"))
	if !isInputError {
		t.Fatal(budget.Err("ids"))
	}
	Equal(t, refused.Problems[0].Code, diagnostic.OverLimit)
}

func TestAFileIsSentWholeAndShownByItsHash(t *testing.T) {
	file, err := wire.File("photo", value(t, `{"filename":"a.png","contentType":"image/png","base64":"-_8"}`))
	Must(t, err)
	request := &wire.Request{Header: http.Header{}}
	Must(t, request.SetParts("multipart/form-data", []wire.Part{file}))
	Holds(t, request.Shown, "[2 bytes, sha256 ")

	_, parameters, err := mime.ParseMediaType(request.Header.Get("Content-Type"))
	Must(t, err)
	part, err := multipart.NewReader(request.Open(), parameters["boundary"]).NextPart()
	Must(t, err)
	data, err := io.ReadAll(part)
	Must(t, err)
	Equal(t, part.FileName()+" "+string(data), "a.png \xfb\xff")
}

func TestAFileOfAnySizeAndSpellingIsSentWhole(t *testing.T) {
	const step = 24 << 10 // The decoder gives so many bytes at a time.
	for _, size := range []int{0, 1, 2, 3, step - 1, step, step + 1, 3*step + 2} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		standard := base64.StdEncoding.EncodeToString(data)
		var lines []string
		for line := range slices.Chunk([]byte(standard), 75) {
			lines = append(lines, string(line))
		}
		spellings := []string{standard, base64.RawURLEncoding.EncodeToString(data), strings.Join(lines, `\r\n`)}
		for _, text := range spellings {
			file, err := wire.File("photo", value(t, `{"base64":"`+text+`"}`))
			Must(t, err)
			request := &wire.Request{Header: http.Header{}}
			request.SetFile("image/png", file)
			Must(t, iotest.TestReader(request.Open(), data))
			Equal(t, request.Size(), size)
			Equal(t, request.Shown, fmt.Sprintf("[%d bytes, sha256 %x]", size, sha256.Sum256(data)))
		}
	}
	_, err := wire.File("photo", value(t, `{"base64":"`+strings.Repeat("A", 50_000)+`!A"}`))
	Says(t, err, "byte 50000")
}

func TestABadFileIsRefused(t *testing.T) {
	_, err := wire.File("photo", value(t, `{"base64":"!"}`))
	Says(t, err, "photo", "base64 is not valid")
	_, err = wire.File("photo", value(t, `{"base64":"","contentType":"a/b\r\nX: y"}`))
	Says(t, err, "not a media type")
	request := &wire.Request{Header: http.Header{}}
	Says(t, request.SetParts("multipart/form-data", []wire.Part{{Name: "a", Filename: "b\nc"}}), "line break")
}
