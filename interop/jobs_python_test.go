//go:build interop

package interop_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// Jupyter needs one correction. Its description says that content is text, but a notebook's is an object.
const jupyterDefinition = `
openapi:
  url: %s/api/spec.yaml
  auth: {secrets: [secret.KEY]}
  tools:
    adjust:
      put-api-contents-by-path:
        inputs:
          body: {schema: {type: object}}
`

func TestJupyterJobs(t *testing.T) {
	t.Parallel()
	const token = "the-token-of-jupyter"
	dir := t.TempDir()
	address := unusedAddress(t)
	host, port, err := net.SplitHostPort(address)
	testkit.Must(t, err)
	jupyter := &realServer{url: "http://" + address, header: http.Header{"Authorization": {"token " + token}}}
	jupyter.start(t, serverCommand(t, dir, "jupyter-server", "--allow-root", "--no-browser", "--ip", host,
		"--port", port, "--ServerApp.port_retries=0", "--IdentityProvider.token="+token), "/api/status")

	bothWays(t, func(j *job) {
		j.setSecret(jupyter, token, "--prefix", "token ")
		j.apply(fmt.Sprintf(jupyterDefinition, jupyter.url))
		notebook := j.way + "/first look.ipynb"
		j.do("put-api-contents-by-path", `{"path": %q, "body": {"type": "directory"}}`, j.way)
		j.do("put-api-contents-by-path", `{"path": %q, "body": {"type": "notebook", "content": {
			"nbformat": 4, "nbformat_minor": 5, "metadata": {},
			"cells": [{"id": "a", "cell_type": "code", "source": "6 * 7", "metadata": {}, "outputs": [], "execution_count": null}]
		}}}`, notebook)
		opened := j.do("get-api-contents-by-path", `{"path": %q}`, notebook)
		testkit.Equal(j, valueAt(j, opened.body, "content", "cells", "0", "source"), "6 * 7")

		saved, err := os.ReadFile(filepath.Join(dir, notebook))
		testkit.Must(j, err)
		testkit.Equal(j, valueAt(j, string(saved), "cells", "0", "source"), `["6 * 7"]`)
	})
}

// Django REST Framework needs no correction.
func TestDjangoRESTFrameworkJobs(t *testing.T) {
	t.Parallel()
	app, err := filepath.Abs("testdata/django/library.py")
	testkit.Must(t, err)
	address := unusedAddress(t)
	django := &realServer{url: "http://" + address}
	// Debian's packages are for Debian's Python.
	django.start(t, serverCommand(t, t.TempDir(), "/usr/bin/python3", app, address), "/books/")
	lent := numberedNames(8)
	for _, title := range lent {
		django.send(t, http.MethodPost, "/books/", fmt.Sprintf(`{"title": %q, "price": "1", "state": "lent"}`, title))
	}

	bothWays(t, func(j *job) {
		j.apply(fmt.Sprintf("openapi: {url: %s/schema/}", django.url))
		id := valueAt(j, j.do("books-create", `{"title": "Draft", "price": "12.50"}`).body, "id")

		// The record goes back as it was read, with its read-only fields, its null and its blanks.
		var book map[string]json.RawMessage
		testkit.Must(j, json.Unmarshal([]byte(j.do("books-retrieve", `{"id": %s}`, id).body), &book))
		before := django.get(j, "/books/"+id+"/")
		book["title"] = json.RawMessage(`"Final"`)
		j.do("books-update", "%s", jsonOf(book))
		testkit.Equal(j, django.get(j, "/books/"+id+"/"), strings.Replace(before, "Draft", "Final", 1))

		const page = "%PDF-1.7\x00\xff"
		scan := j.do("scans-create", `{"book": %s, "file": %s}`, id, fileInput(j.way+".pdf", page))
		testkit.Equal(j, valueAt(j, django.get(j, "/scans/"+valueAt(j, scan.body, "id")+"/"), "book"), id)
		testkit.Equal(j, django.get(j, "/media/"+j.way+".pdf"), page)

		for _, tool := range []string{"numbered-list", "offset-list", "cursor-list"} {
			j.checkPaging(pagedList{tool: tool, inputs: `{}`, field: "title", want: lent, pages: 3})
		}
	})
}
