package integration_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

// A countedList is an API that gives the numbers up to length, size at a time, and takes 0 for its first position.
type countedList struct {
	input               string
	first, length, size int
	// sign is what the answer says of the rest, and record is the format of one.
	sign, record string
}

func (l countedList) serve(t *testing.T) *recorder {
	var turn atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		start, _ := strconv.Atoi(r.URL.Query().Get(l.input))
		start = max(start-l.first, 0)
		if l.input == "page" {
			start *= l.size
		}
		var items []string
		for n := start; n < min(start+l.size, l.length); n++ {
			items = append(items, strings.NewReplacer("N", fmt.Sprint(n), "TURN", fmt.Sprint(turn.Add(1))).Replace(l.record))
		}
		signs := map[string]any{"total": l.length, "pages": (l.length + l.size - 1) / l.size, "more": start+l.size < l.length}
		sign, _ := json.Marshal(signs[l.sign])
		text(fmt.Sprintf("{\n %q: %s,\n \"items\": [ %s ]\n}\n", l.sign, sign, strings.Join(items, " , ")))(w, r)
	})
}

func TestEachRecordComesOnceHoweverTheAPICounts(t *testing.T) {
	t.Parallel()
	for _, parameter := range []string{"page=INT", "page=INT, minimum: 0", "page=INT, default: 0", "startIndex=INT", "offset=INT"} {
		input, _, _ := strings.Cut(parameter, "=")
		for _, sign := range []string{"none", "total", "pages", "more"} {
			for _, record := range []string{`{"n":N}`, `{"id":N,"n":N,"seen":TURN}`} {
				for i := range 2 * 2 * 6 {
					list := countedList{input, i % 2, 1 + i/4, 1 + i/2%2*2, sign, record}
					t.Run(fmt.Sprint(parameter, list), func(t *testing.T) {
						getsEachOnce(t, list, parameter, "{}")
						getsEachOnce(t, list, parameter, `{"`+input+`":0}`)
					})
				}
			}
		}
	}
}

func getsEachOnce(t *testing.T, list countedList, parameter, inputs string) {
	server := list.serve(t)
	set := listAt(t, server, "/items", parameter)
	call, err := integration.Prepare(set, "list", []byte(inputs))
	Must(t, err)
	call.Pages = 20
	answer, err := integration.Send(t.Context(), set, call, trusting(server))
	Must(t, err)
	var got struct{ Items []struct{ N int } }
	Must(t, json.Unmarshal(answer.Body, &got))
	Equal(t, len(got.Items), list.length)
	for i, item := range got.Items {
		Equal(t, item.N, i)
	}
	Equal(t, answer.More, "")
}

func TestTheNoteSaysWhenTheCountIsInDoubt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ parameter, field, next, doubt string }{
		{"page=INT", "", `{"page":1}`, "this page again"},
		{"page=INT, description: Starts at 10", "", `{"page":1}`, "this page again"},
		{"page=INT, default: 1", "", `{"page":2}`, ""},
		{"page=INT, minimum: 1", "", `{"page":2}`, ""},
		{"page=INT, description: The page (1-based)", "", `{"page":2}`, ""},
		{"page=INT, description: Zero-based page", `"page":1,`, `{"page":1}`, ""},
		{"page=INT", `"current_page":1,`, `{"page":2}`, ""},
		{"page=INT", `"page":0,`, `{"page":1}`, ""},
		{"startIndex=INT", "", `{"startIndex":2}`, "last record again"},
		{"offset=INT, default: 0", `"from":1,`, `{"offset":2}`, ""},
		{"offset=INT", `"from":1,`, `{"offset":2}`, "last record again"},
		{"$skip=INT", "", `{"skip":2}`, ""},
	} {
		server := serve(t, text(`{`+c.field+`"total":9,"items":[1,2]}`))
		answer, err := approved(t, listAt(t, server, "/items", c.parameter), "list", "", trusting(server))
		Must(t, err)
		Equal(t, string(answer.Next), c.next)
		Holds(t, answer.More, c.doubt)
		Equal(t, answer.Certainty, "counted")
		Equal(t, answer.Repeats, map[string]string{"this page again": "page", "last record again": "record"}[c.doubt])
	}
}

func TestPagesOfCSVHaveOneHeader(t *testing.T) {
	t.Parallel()
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		if r.URL.RawQuery == "" {
			w.Header().Set("Link", "<?page=2>; rel=next")
		}
		text("id,query\r\n1,"+r.URL.RawQuery+"\r\n")(w, r)
	})
	set := listAt(t, server, "/items", "page=INT")
	call, err := integration.Prepare(set, "list", nil)
	Must(t, err)
	call.Pages = 3
	answer, err := integration.Send(t.Context(), set, call, trusting(server))
	Must(t, err)
	Equal(t, string(answer.Body), "id,query\r\n1,\r\n1,page=2\r\n")
}
