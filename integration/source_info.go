package integration

import (
	"bytes"
	"errors"

	"github.com/spotlight-tools/spotlight/toolspec"
)

// SourceInfo is what a program needs to know of a definition's source, whatever its kind.
type SourceInfo struct {
	// Kind is empty when every tool is hand-written.
	Kind Kind
	// URL is the block's url: where the description is, or the endpoint.
	URL string
	// BaseURL is where calls go, if the definition says so apart from URL.
	BaseURL string
	// Document is the description, if the definition holds it.
	Document string
	// Live says that the tools come from asking the endpoint at URL, and not from a description.
	Live bool
	// Relists says that the source is live, and may change its tools at any time, so that a host should
	// list them again. Its listing is one fixed exchange with URL, which a definition cannot aim elsewhere.
	Relists bool
	// Discovers says that the server at URL publishes where people sign in.
	Discovers bool
	// Unattended says that tokens are fetched with no person, so that there is no account to connect.
	Unattended bool
	Headers    map[string]string
	Auth       *toolspec.Auth
}

// SourceInfo describes the definition's source. d may be nil.
func (d *Definition) SourceInfo() SourceInfo {
	if d == nil {
		return SourceInfo{}
	}
	for _, b := range d.blocks() {
		info := b.info(d)
		return SourceInfo{
			Kind:       b.kind,
			URL:        info.URL,
			BaseURL:    info.BaseURL,
			Document:   info.Document,
			Live:       info.Live,
			Relists:    info.Live && b.traits.Relists,
			Discovers:  b.traits.Discovers,
			Unattended: d.Connection.Unattended(),
			Headers:    info.Headers,
			Auth:       info.Auth,
		}
	}
	return SourceInfo{}
}

// SetEndpoint changes where the source's calls go. For a live source, that is also where the
// tools are asked for. It reports false if the definition has no source.
func (d *Definition) SetEndpoint(endpoint string) bool {
	for _, b := range d.blocks() {
		b.setEndpoint(d, endpoint)
		return true
	}
	return false
}

// WithoutDescription returns a copy of the definition without its description, or the place and
// revision of that. What remains are the rules by which any description becomes tools.
func (d *Definition) WithoutDescription() *Definition {
	def := *d
	for _, b := range d.blocks() {
		b.copyWithoutDescription(&def, d)
	}
	return &def
}

// ReadsLike reports whether two definitions agree in every setting that can shape a request for their source.
func (d *Definition) ReadsLike(other *Definition) bool {
	a, errA := d.readSettings()
	b, errB := other.readSettings()
	return errors.Join(errA, errB) == nil && bytes.Equal(a, b)
}

// readSettings returns, as JSON, the settings that can shape a request for the source.
func (d *Definition) readSettings() ([]byte, error) {
	reading := Definition{TLS: d.TLS}
	if d.Connection.Unattended() {
		reading.Connection = d.Connection
	}
	for _, b := range d.blocks() {
		b.copyReadSettings(&reading, d)
	}
	data, _, err := reading.Export()
	return data, err
}
