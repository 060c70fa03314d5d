package integration

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/toolspec"
)

const (
	// largestPEM has room for a system's whole bundle of authorities.
	largestPEM = 1 << 20
	// longestFileName is less than any key takes in base64, so that one is never quoted as a missing file.
	longestFileName = 160
)

func (c *checker) checkTLS() {
	t := c.def.TLS
	if t == nil {
		return
	}
	for key, value := range map[string]string{"ca": t.CA, "certificate": t.Certificate} {
		if value == "" || namesFile(value) {
			continue
		}
		if _, err := certificatesIn(value); err != nil {
			c.Add(diagnostic.Invalid, []string{"tls", key}, "%v", err)
		}
	}
	key := []string{"tls", "key"}
	switch {
	case t.Key != "" && !secretName.MatchString(t.Key):
		c.Add(diagnostic.Invalid, key, notSecretName)
	case t.Key != "" && t.Certificate == "":
		c.Add(diagnostic.Missing, key, "needs certificate")
	case t.Key == "" && t.Certificate != "":
		c.Add(diagnostic.Missing, key, "is required with certificate, and names its private key as secret.NAME")
	}
}

// namesFile tells a file's name from PEM text, or from something else that was pasted in place of that.
func namesFile(value string) bool {
	if value == "" || strings.Contains(value, "-----BEGIN") || strings.Contains(value, "\n") {
		return false
	}
	return len(value) <= longestFileName || strings.Contains(value, ".")
}

// tlsFiles lists the files that the definition's tls names.
func (d *Definition) tlsFiles() []string {
	var files []string
	if d.TLS == nil {
		return nil
	}
	for _, value := range []string{d.TLS.CA, d.TLS.Certificate} {
		if namesFile(value) {
			files = append(files, value)
		}
	}
	return files
}

// ReadTLS returns the definition's tls as a tool set holds it, with the certificates of each file in
// place of its name. It is nil if there are no such settings. The error is a [*DefinitionError].
func (d *Definition) ReadTLS(ctx context.Context, opts Options) (*toolspec.TLS, error) {
	if d.TLS == nil || *d.TLS == (toolspec.TLS{}) {
		return nil, nil
	}
	opts.Limits.Bytes = largestPEM
	opts.Progress = nil
	r := opts.reader(d.base, d.base, nil)
	defer r.Client.CloseIdleConnections()
	read := *d.TLS
	var problems []Problem
	for key, value := range map[string]*string{"ca": &read.CA, "certificate": &read.Certificate} {
		var err error
		*value, err = d.readCertificates(ctx, r, *value)
		if err != nil {
			problems = append(problems, d.problem([]string{"tls", key}, "%v", err))
		}
	}
	if err := refusal(problems); err != nil {
		return nil, err
	}
	return &read, nil
}

func (d *Definition) readCertificates(ctx context.Context, r *source.Reader, value string) (string, error) {
	if value == "" {
		return "", nil
	}
	if !namesFile(value) {
		return certificatesIn(value)
	}
	if u := d.locate(value); source.IsRemote(u) && !urls.Confidential(u) {
		return "", errors.New("is not read over plain HTTP, where anyone on the way could replace it")
	}
	file, err := r.Read(ctx, value)
	if err != nil {
		return "", fmt.Errorf("must be PEM text, or a file of it: %w", err)
	}
	text, err := certificatesIn(file.Text)
	if err != nil {
		return "", fmt.Errorf("the file %s %w", file.Name, err)
	}
	return text, nil
}

// certificatesIn returns the certificates of a PEM text and nothing else, written the same way however the text
// was saved. Its error quotes none of the text, and reads on from the name of what held it.
func certificatesIn(text string) (string, error) {
	if len(text) > largestPEM {
		return "", fmt.Errorf("is larger than the limit of %d MiB", largestPEM>>20)
	}
	// To drop the key would not do: the file travels to a workspace, and a definition is stored and shown.
	if strings.Contains(text, "PRIVATE KEY") {
		return "", errors.New("holds a private key; keep only the CERTIFICATE blocks here, " +
			"and store a client's key as the secret that tls.key names")
	}
	var certificates []byte
	count := 0
	for _, block := range pemBlocks(text) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		count++
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return "", fmt.Errorf("has a certificate that cannot be read, number %d: %w", count, err)
		}
		certificates = append(certificates, pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes})...)
	}
	if count == 0 || count != strings.Count(text, "-----BEGIN CERTIFICATE-----") {
		return "", errors.New("must hold whole PEM certificates, each with its lines from BEGIN CERTIFICATE to END")
	}
	return string(certificates), nil
}
