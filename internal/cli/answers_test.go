package cli_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
)

// answersAPI stands in for an API whose answers are more than a JSON body.
func answersAPI() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/jobs", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: job-17\n\ndata: unfini")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("/changes", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"type":"ADDED","n":1}`+"\n"+`{"type":"DELETED","n":2}`+"\n")
	})
	mux.HandleFunc("/mail", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Message-Id", "msg-7f3a")
		w.Header().Set("Warning", `299 - "unknown field"`)
		w.Header().Set("Set-Cookie", "session=private")
		w.WriteHeader(http.StatusAccepted)
	})
	mux.HandleFunc("/menu", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=ISO-8859-1")
		_, _ = io.WriteString(w, "caf\xe9")
	})
	mux.HandleFunc("/key", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=UTF-16BE")
		for _, c := range []byte("is the-other-secret") {
			_, _ = w.Write([]byte{0, c})
		}
	})
	mux.HandleFunc("/people", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("page"), "1"))
		if page < 3 {
			w.Header().Set("Link", fmt.Sprintf(`</people?page=%d>; rel="next"`, page+1))
		}
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Query().Get("team") == "gone" && page == 2 || r.Method == http.MethodDelete {
			w.WriteHeader(http.StatusGone)
		}
		_, _ = fmt.Fprintf(w, `[{"id":%d,"name":"N%[1]d","bio":"long","salary":"private"}]`, page)
	})
	mux.HandleFunc("/same", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) })
	return mux
}
