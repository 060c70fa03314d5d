package api

import (
	"bytes"
	"io"
	"net/http"
	"strings"
)

// BearerToken returns the token that a request carries, and whether its scheme is Bearer.
func BearerToken(r *http.Request) (token string, ok bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

// Respond writes JSON or, given an error, its problem. It returns the status.
func Respond(w http.ResponseWriter, body []byte, err error) int {
	status := http.StatusOK
	mediaType := "application/json"
	if err != nil {
		problem := AsProblem(err)
		status = problem.Status
		mediaType = "application/problem+json"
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

// HeldBody is the body of a client's request. A handler in the same process takes its bytes without a copy.
type HeldBody struct {
	io.ReadCloser
	Data []byte
	// Opened is the definition of an apply or a plan, if the client has already parsed it.
	Opened *Opened
}

// ReadBody returns a request's body, which no one may change. The error is a [*Problem].
func ReadBody(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, PastLimit(limit)
	}
	if held, ok := r.Body.(HeldBody); ok {
		return held.Data, nil
	}
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r.Body, limit+1)); err != nil {
		return nil, Errorf(Unavailable, "the request was cut short, and nothing was done; try again")
	}
	if int64(body.Len()) > limit {
		return nil, PastLimit(limit)
	}
	return body.Bytes(), nil
}

// PastLimit returns the problem for a request that is too large.
func PastLimit(limit int64) error {
	return Errorf(TooLarge, "the request is past the limit of %s", Size(limit))
}
