package integration

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
)

// A signature is a kind of credential that exists only in a test. It signs
// each request's method, path and body with a stored key, which is never sent.
type signature struct{ key string }

func (c *checker) checkSignature(path []string, key string) {
	if key != "" && !secretName.MatchString(secretPrefix+key) {
		c.Add(diagnostic.Invalid, path, "must be the name of a stored secret")
	}
}

func (s *signature) obtain(ctx context.Context, opts Options, to destination) error {
	secret, err := opts.secretFor(ctx, to.auth.Signature, to.url)
	s.key = secret.Value
	return err
}

func (s *signature) Authorize(req *http.Request) error {
	mac := hmac.New(sha256.New, []byte(s.key))
	mac.Write([]byte(req.Method + req.URL.Path))
	if req.Body != nil { // A request that must not be sent twice may have no GetBody.
		body, err := io.ReadAll(req.Body)
		if err = errors.Join(err, req.Body.Close()); err != nil {
			return err
		}
		mac.Write(body)
		req.Body = io.NopCloser(bytes.NewReader(body))
	}
	req.Header.Set("Signature", hex.EncodeToString(mac.Sum(nil)))
	return nil
}

func (s *signature) mask(req *http.Request) { req.Header.Set("Signature", redact.Mask) }

func (s *signature) redactions() []string { return []string{s.key} }
