package source_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	. "github.com/spotlight-tools/spotlight/internal/testkit"
)

func newReader(t *testing.T) *source.Reader {
	client := egress.NewClient(egress.Config{Policy: egress.Policy{Only: egress.Hosts{"127.0.0.1"}}, Redirects: 2})
	t.Cleanup(client.CloseIdleConnections)
	return &source.Reader{
		Files:    fstest.MapFS{"api/a.yaml": {Data: []byte("name: first")}},
		Client:   client,
		Limits:   document.Limits{Bytes: 1000, Depth: 10},
		MaxFiles: 10,
		Timeout:  time.Minute,
	}
}

func newServer(t *testing.T) string {
	mux := http.NewServeMux()
	mux.Handle("/moved", http.RedirectHandler("/a.yaml", http.StatusFound))
	mux.HandleFunc("/a.yaml", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "name: remote") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func TestALocationStartsBesideItsBase(t *testing.T) {
	local := &url.URL{Path: "api/def.yaml"}
	remote := &url.URL{Scheme: "https", Host: "a.example", Path: "/api/def.yaml"}
	for _, c := range []struct {
		base     *url.URL
		location string
		want     string
	}{
		{base: local, location: "../b #1.yaml", want: "b #1.yaml"},
		{base: local, location: "https://b.example/a?key=1", want: "https://b.example/a"},
		{base: remote, location: "/etc/a.yaml", want: "https://a.example/etc/a.yaml"},
	} {
		u, err := source.Locate(c.base, c.location)
		Must(t, err)
		Equal(t, source.Shown(u), c.want)
	}
}

func TestOnlyTheGivenFilesAreRead(t *testing.T) {
	r := newReader(t)
	file, err := r.Read(t.Context(), "api/a.yaml")
	Must(t, err)
	Equal(t, file.Text, "name: first")

	_, err = r.Read(t.Context(), "api")
	Says(t, err, "it is a folder")
	r.Files = nil
	_, err = r.Read(t.Context(), "api/a.yaml")
	Equal(t, errors.Is(err, egress.ErrNotAllowed), true)
}

func TestTheLimitsCountAllFilesTogether(t *testing.T) {
	for _, limit := range []func(*source.Reader){
		func(r *source.Reader) { r.MaxFiles = 1 },
		func(r *source.Reader) { r.Limits.Bytes = 15 },
	} {
		r := newReader(t)
		limit(r)
		_, err := r.Read(t.Context(), "api/a.yaml")
		Must(t, err)
		_, err = r.Read(t.Context(), "api/a.yaml")
		Equal(t, errors.Is(err, document.ErrLimit), true)
	}
}

func TestAFetchFollowsRedirectsAndNeverShowsItsQuery(t *testing.T) {
	server := newServer(t)
	r := newReader(t)
	file, err := r.Read(t.Context(), server+"/moved?token=s3cr3t")
	Must(t, err)
	Equal(t, file.Name+" "+file.URL.Path+" "+file.Text, server+"/moved /a.yaml name: remote")

	_, err = r.Read(t.Context(), server+"/missing?token=s3cr3t")
	Says(t, err, "/missing", "404")
	Equal(t, strings.Contains(err.Error(), "s3cr3t"), false)
}

func TestARemoteDescriptionRefersOnlyToItsOwnOrigin(t *testing.T) {
	server := newServer(t)
	r := newReader(t)
	base, err := url.Parse(server + "/root.yaml")
	Must(t, err)
	root, err := r.Parse(t.Context(), &source.File{Name: "root.yaml", URL: base, Text: "{}"})
	Must(t, err)
	follow := func(target string, network bool) error {
		u, err := url.Parse(target)
		Must(t, err)
		_, err = r.Resolver(t.Context(), root, network).Load(root, u)
		return err
	}
	Must(t, follow(server+"/a.yaml", true))
	Equal(t, errors.Is(follow(server+"/a.yaml", false), egress.ErrNotAllowed), true)
	Equal(t, errors.Is(follow(newServer(t)+"/a.yaml", true), egress.ErrUnlistedHost), true)
	Says(t, follow("api/a.yaml", true), "leads to a local file")
}
