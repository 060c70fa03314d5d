package toolbox_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/testkit"
	"github.com/spotlight-tools/spotlight/mcp"
	"github.com/spotlight-tools/spotlight/toolbox"
)

// A oneAnswerAPI gives the same body to a read and to a write.
type oneAnswerAPI struct {
	testing.TB
	box      *toolbox.Box
	options  integration.Options
	requests atomic.Int64
}

func answering(t testing.TB, body string) *oneAnswerAPI {
	api := &oneAnswerAPI{TB: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		api.requests.Add(1)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	set := testkit.Generate(t, `paths: {/items: {post: {operationId: write},
  get: {operationId: read, parameters: [{name: cursor, in: query, schema: {type: string}}]}}}`,
		"baseUrl: "+server.URL, "tools: {approval: {write: false}}")
	api.options = integration.Options{TrustHosts: []string{server.Listener.Addr().String()}, Pool: &integration.Pool{}}
	api.options.Limits.Answer = 32 << 20
	t.Cleanup(api.options.Pool.Close)
	var err error
	api.box, err = toolbox.New(toolbox.Sets(set), toolbox.Options{})
	testkit.Must(t, err)
	return api
}

func (a *oneAnswerAPI) call(tool, more string) *toolbox.Result {
	call, result := a.box.Prepare(a.Context(), "call", []byte(`{"tool":"acme_`+tool+`"`+more+`}`))
	if call == nil {
		return result
	}
	return call.Result(integration.Send(a.Context(), call.Set, call.Call, a.options))
}

// readToEnd follows what each part says, and returns the first text of each.
func readToEnd(t *testing.T, read func(more string) *toolbox.Result) (parts []string) {
	place := regexp.MustCompile(`read_from ("[^"]+")`)
	for more := ""; ; {
		result := read(more)
		testkit.Must(t, result.Err)
		testkit.Equal(t, len(result.Text()) < 41_000, true)
		parts = append(parts, result.Parts[0].Text)
		next := place.FindStringSubmatch(result.Text())
		if next == nil {
			return parts
		}
		more = `,"read_from":` + next[1]
	}
}

func repeated(n int, format, between string) string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(texts, between)
}

func pageOf(records int) string {
	return `{"items":[` + repeated(records, `{"id":%d,"price":1.10,"by":{"name":"Ann"},"text":"`+strings.Repeat("word ", 16)+`"}`, ",") +
		`],"next_cursor":"c2"}`
}

func TestALongListIsCutBetweenRecordsAndKeepsItsPaging(t *testing.T) {
	t.Parallel()
	api := answering(t, pageOf(700))
	testkit.Holds(t, api.call("read", "").Text(), "records 1 to 60 of 700 in /items", `read_from "/items/60"`, "choose fields",
		`There is a next page. It starts after the rest of this answer. Its inputs: {"cursor":"c2"}`)
	var records []string
	for _, part := range readToEnd(t, func(more string) *toolbox.Result { return api.call("read", more) }) {
		var page struct {
			Items  json.RawMessage
			Cursor string `json:"next_cursor"`
		}
		testkit.Must(t, json.Unmarshal([]byte(part), &page))
		testkit.Equal(t, page.Cursor, "c2")
		records = append(records, strings.Trim(string(page.Items), "[]"))
	}
	testkit.Equal(t, `{"items":[`+strings.Join(records, ",")+`],"next_cursor":"c2"}`, pageOf(700))
	testkit.Holds(t, api.call("read", `,"fields":["id"],"read_from":"/items/-1"`).Text(), `{"items":[{"id":699}]}`, `{"cursor":"c2"}`)
	testkit.Says(t, api.call("read", `,"read_from":"/items/700"`).Err, "past the end")
}

func TestAllOfALongTextCanBeReadAndAWriteIsSentOnce(t *testing.T) {
	t.Parallel()
	log := repeated(6000, "step %d: café\n", "")
	api := answering(t, log)
	parts := readToEnd(t, func(more string) *toolbox.Result { return api.call("write", more) })
	testkit.Equal(t, strings.Join(parts, ""), log)
	testkit.Equal(t, strings.HasSuffix(parts[0], "\n"), true)
	testkit.Says(t, api.call("write", `,"read_from":"40000"`).Err, "nothing was sent")
	testkit.Says(t, api.call("write", `,"read_from":"kept-GUESS:0"`).Err, "nothing was sent")
	testkit.Equal(t, api.requests.Load(), 1)
	testkit.Equal(t, api.call("read", `,"read_from":"-17"`).Parts[0].Text, "step 5999: café\n")
}

func TestJSONThatCannotBeCutBetweenValuesIsReadAsText(t *testing.T) {
	t.Parallel()
	body := `{"` + strings.Repeat("k", 50_000) + `":1}`
	api := answering(t, body)
	testkit.Equal(t, strings.Join(readToEnd(t, func(more string) *toolbox.Result { return api.call("read", more) }), ""), body)
}

func TestTheEndOfALongBlockCanBeRead(t *testing.T) {
	t.Parallel()
	api := answering(t, "")
	blocks := `{"content":[{"type":"text","text":"` + strings.Repeat("a", 40_000) + `the end"},{"type":"image","data":"AAAA"}]}`
	parts := readToEnd(t, func(more string) *toolbox.Result {
		call, _ := api.box.Prepare(t.Context(), "call", []byte(`{"tool":"acme_read"`+more+`}`))
		return call.Result(&integration.Answer{ContentType: mcp.BlocksType, Body: []byte(blocks)}, nil)
	})
	testkit.Equal(t, parts[1], `{"content":[{"type":"text","text":"the end"},{"type":"image","data":""}]}`)
}
