package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// maxRefusalBytes is how much of a refusal's body is read.
const maxRefusalBytes = 64 << 10

// Answer is what a server said to a fetch.
type Answer struct {
	Status int
	// URL is where the redirects ended.
	URL  *url.URL
	Body []byte

	isSignInPage bool
}

// Failure returns an [*egress.StatusError] if the status is outside 2xx, or if a sign-in page came in place of a 401.
func (a *Answer) Failure() error {
	if a.isSignInPage {
		return signInPageError{}
	}
	if a.Status/100 != 2 {
		return &egress.StatusError{Status: a.Status}
	}
	return nil
}

// A signInPageError is how a server that expects browsers, such as Jupyter's, says 401.
type signInPageError struct{}

func (signInPageError) Error() string { return "the server redirected to a sign-in page" }

func (signInPageError) Unwrap() error { return &egress.StatusError{Status: http.StatusUnauthorized} }

func isSignInPage(resp *http.Response) bool {
	wasRedirected := resp.Request != nil && resp.Request.Response != nil
	if !wasRedirected || !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
		return false
	}
	page := strings.ToLower(path.Base(resp.Request.URL.Path))
	return slices.Contains([]string{"login", "signin", "sign-in", "sign_in"}, strings.TrimSuffix(page, path.Ext(page)))
}

// Fetch makes one request within the limits of time and size.
func (r *Reader) Fetch(
	ctx context.Context, method string, u *url.URL, header http.Header, body []byte,
) (*Answer, error) {
	timed, cancel := r.WithTimeout(ctx)
	defer cancel()
	answer, err := r.fetch(timed, method, u, header, body)
	return answer, r.Explain(timed, err)
}

// WithTimeout bounds one exchange with a server by the fetch limit.
func (r *Reader) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	tooSlow := fmt.Errorf("%w: no whole answer within the fetch limit of %s", document.ErrLimit, r.Timeout)
	return context.WithTimeoutCause(ctx, r.Timeout, tooSlow)
}

// Explain rewrites the error of a request made under WithTimeout so that it
// names the limit that was passed, and does not show the URL's query.
func (r *Reader) Explain(timed context.Context, err error) error {
	err = urls.Cause(err)
	switch {
	case err == nil:
		return nil
	case timed.Err() != nil:
		return context.Cause(timed)
	case errors.Is(err, egress.ErrRedirects):
		return fmt.Errorf("%w: %w", document.ErrLimit, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the connection closed before the whole answer had come")
	}
	return err
}

func (r *Reader) fetch(
	ctx context.Context, method string, u *url.URL, header http.Header, body []byte,
) (*Answer, error) {
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json, application/yaml;q=0.9, */*;q=0.8")
	req.Header.Set("User-Agent", "spotlight")
	maps.Copy(req.Header, header)
	progress := &progressReader{url: Shown(u), total: -1, report: r.Progress}
	progress.add(0)
	resp, err := r.Client.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }() // It was only read.
	answer := &Answer{Status: resp.StatusCode, URL: u, isSignInPage: isSignInPage(resp)}
	if resp.Request != nil { // A host's transport may leave it out.
		answer.URL = resp.Request.URL
	}
	if answer.Failure() != nil {
		answer.Body, _ = io.ReadAll(io.LimitReader(resp.Body, maxRefusalBytes)) // The status says enough if this fails.
		return answer, nil
	}
	progress.from = resp.Body
	progress.total = resp.ContentLength
	answer.Body, err = r.ReadAll(progress, resp.ContentLength)
	return answer, err
}

// A progressReader reports how much has been read.
type progressReader struct {
	from        io.Reader
	url         string
	read, total int64
	report      func(url string, read, total int64)
}

func (m *progressReader) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.add(n)
	return n, err
}

func (m *progressReader) add(n int) {
	m.read += int64(n)
	if m.report != nil {
		m.report(m.url, m.read, m.total)
	}
}
