package apiclient

import (
	"bytes"
	"io"
	"net/http"
)

// A handlerTransport carries a request to a handler with no socket between them.
type handlerTransport struct{ handler http.Handler }

func (d handlerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	w := &recorder{header: http.Header{}, status: http.StatusOK}
	d.handler.ServeHTTP(w, req.Clone(req.Context()))
	return &http.Response{
		Status:     http.StatusText(w.status),
		StatusCode: w.status,
		Header:     w.header,
		Body:       io.NopCloser(&w.Buffer),
	}, nil
}

// A recorder stands in for httptest's, which would link the testing package into the command.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header { return r.header }

func (r *recorder) WriteHeader(status int) { r.status = status }
