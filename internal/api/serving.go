package api

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

// BearerToken returns the token that a request shows, and whether its scheme is Bearer.
func BearerToken(r *http.Request) (token string, ok bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

// Respond writes JSON or, given an error, its problem. It returns the status.
func Respond(w http.ResponseWriter, body []byte, err error) int {
	status, mediaType := http.StatusOK, "application/json"
	if err != nil {
		problem := AsProblem(err)
		status, mediaType = problem.Status, "application/problem+json"
		body, _ = Marshal(problem) // it holds only text and numbers
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if status == http.StatusUnauthorized && w.Header().Get("WWW-Authenticate") == "" {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // the caller has gone
	return status
}

// ReadBody reads a body into one buffer of its stated length, which is -1 if it is not known.
func ReadBody(body io.Reader, length int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, max(length, 0)+bytes.MinRead))
	_, err := buffer.ReadFrom(body)
	return buffer.Bytes(), err
}
