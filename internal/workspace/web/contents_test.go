package web_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (b *browser) holdFile(name, content string) string {
	return b.hold(fmt.Sprintf(`{"meta":{"filename":%s,"contentType":"text/html","base64":%q}}`, api.Quote(name), encode(content)))
}

func TestDecodedTextStaysText(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.holdFile("<i>\u202e.txt", "\n<i>one</i>\u200d\x1b[2J\rtwo")
	for _, target := range []string{"/", "/calls/" + id, "/calls/" + id + "/card"} {
		testkit.Holds(t, b.page(target), "<pre>\n\n"+`&lt;i&gt;one&lt;/i&gt;\u200d\u001b[2J\u000dtwo</pre>`, `&lt;i&gt;\u202e.txt`)
		lacks(t, b.page(target), "<i>", "\u202e", "\x1b")
	}
	b.post(id, "approve")
	testkit.Holds(t, b.page("/calls/"+id), "Approved by", "&lt;i&gt;one")
}

func TestDecodedTextFollowsAPersonsChanges(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	id := b.hold(fmt.Sprintf(`{"title":%q,"text":%q}`, encode("kept as it is"), encode("asked for")))
	page := b.post(id, "preview", "input.text", encode("typed instead"))
	testkit.Holds(t, page, "kept as it is", "typed instead")
	lacks(t, page, "asked for")
}

func TestALongTextIsApprovedOnlyWhereItIsWhole(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.Apply("files", `{"/f":{"post":{"operationId":"put","requestBody":{"content":{"multipart/form-data":{"schema":{
		"type":"object","properties":{"file":{"type":"string","format":"binary"}}}}}}}}}`)
	inputs := fmt.Sprintf(`{"file":{"base64":%q}}`, encode(strings.Repeat("a line\n", 6000)+"THE END"))
	call, err := b.Owner.Call(t.Context(), api.NewCall{Tool: "files.put", Inputs: json.RawMessage(inputs)})
	testkit.Must(t, err)
	testkit.Holds(t, b.page("/"), "a line", "Read it all to approve")
	lacks(t, b.page("/"), "THE END", "/approve")
	testkit.Holds(t, b.page("/calls/"+call.ID), "THE END", "/approve")
}

func TestASecretStaysMaskedInWhatIsDecoded(t *testing.T) {
	t.Parallel()
	const secret = "sk-live-0123456789abcdef"
	b := newBrowser(t)
	bindings := []integration.Binding{{Host: "api.example"}}
	_, err := b.Owner.SetSecret(t.Context(), "KEY", api.NewSecret{Value: secret, Bindings: bindings})
	testkit.Must(t, err)
	plain := encode("KEY=" + secret + " and more")
	for _, encoded := range []string{
		plain,
		plain[:20] + "\n" + plain[20:],
		encode("KEY=" + strings.ReplaceAll(secret, "-", "%2D") + " and more"),
		encode("\xff\xfe" + strings.Join(strings.Split("KEY="+secret+" and more", ""), "\x00") + "\x00"),
	} {
		id := b.hold(fmt.Sprintf(`{"text":%q}`, encoded))
		testkit.Holds(t, b.page("/calls/"+id), "KEY=[secret] and more")
		testkit.Holds(t, b.page("/calls/"+id+"/contents/0"), "KEY=[secret] and more")
	}
	id := b.holdFile("a.bin", strings.Repeat("\x00", 30)+secret)
	testkit.Holds(t, b.page("/calls/"+id), "it holds a secret")
	lacks(t, b.page("/calls/"+id+"/contents/0"), secret)
}

func TestADownloadCanOnlyBeSaved(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	for _, c := range []struct{ name, content, saved string }{
		{"page.html", "<script>alert(1)</script>", "page.html.txt"},
		{`..\..\run.EXE`, "MZ\x00\x00", "run.EXE.bin"},
		{"/home/a/.profile", "text", "profile.txt"},
		{"a\u202egnp.bat\r\nX: \"y", "text", "a_gnp.bat__X___y.txt"},
		{"photo.PNG", "\x89PNG\x00\x00", "photo.PNG"},
		{"..", "text", "file.txt"},
	} {
		id := b.holdFile(c.name, c.content)
		answer := b.do("/calls/"+id+"/contents/0", nil)
		testkit.Equal(t, answer.Body.String(), c.content)
		testkit.Equal(t, answer.Header().Get("Content-Disposition"), "attachment; filename="+c.saved)
		testkit.Equal(t, answer.Header().Get("Content-Type"), "application/octet-stream")
		testkit.Equal(t, answer.Header().Get("X-Content-Type-Options"), "nosniff")
		testkit.Holds(t, answer.Header().Get("Content-Security-Policy"), "sandbox")
		testkit.Equal(t, b.do("/calls/"+id+"/contents/1", nil).Code, http.StatusNotFound)
		testkit.Equal(t, b.do("/calls/"+id+"/contents/0", nil, "Cookie", "").Code, http.StatusUnauthorized)
	}
}
