package local

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Bundle returns the local files that a definition's tools are made from. opts.Files must be r.
//
// The workspace could ask for each file in turn, but then a server would choose what is read on this machine.
func (r *Recorder) Bundle(
	ctx context.Context, def *integration.Definition, opts integration.Options,
) (api.Bundle, error) {
	return r.record(ctx, def, opts, integration.ReadFiles)
}

// CheckedBundle is [Recorder.Bundle] that always generates, and so finds every mistake that needs no network.
func (r *Recorder) CheckedBundle(
	ctx context.Context, def *integration.Definition, opts integration.Options,
) (api.Bundle, error) {
	return r.record(ctx, def, opts, generate)
}

func generate(ctx context.Context, def *integration.Definition, opts integration.Options) error {
	_, err := integration.Generate(ctx, def, opts)
	return err
}

// A reading opens a definition's files.
type reading func(context.Context, *integration.Definition, integration.Options) error

func (r *Recorder) record(
	ctx context.Context, def *integration.Definition, opts integration.Options, read reading,
) (api.Bundle, error) {
	if opts.Files == nil {
		return nil, nil
	}
	if !fetchesOverlay(def) {
		opts.Transport = offline{}
	}
	opts.Progress = nil
	opts.Answers = true
	err := read(ctx, def, opts)
	// A source that cannot be read is left to the workspace, which may reach it or have its last good tools.
	_, unreadable := errors.AsType[*integration.SourceError](err)
	leftToWorkspace := unreadable && !errors.Is(err, integration.ErrLimit)
	if err != nil && !leftToWorkspace {
		return nil, err
	}
	if unreadable {
		r.openNamed(def)
	}
	return r.files, nil
}

// fetchesOverlay reports whether a local description has an overlay at a URL,
// without which no one can tell which other files the description needs.
func fetchesOverlay(def *integration.Definition) bool {
	return def.OpenAPI != nil && !isURL(def.OpenAPI.URL) && slices.ContainsFunc(def.OpenAPI.Overlays, isURL)
}

func isURL(location string) bool { return strings.Contains(location, "://") }

// openNamed records the files that generating stopped short of, such as the overlays of a description at a URL.
func (r *Recorder) openNamed(def *integration.Definition) {
	_, named := def.Named()
	for _, name := range named {
		if _, recorded := r.files[name]; !recorded {
			_, _ = r.Open(name) // A failure is recorded too, and the file is in memory.
		}
	}
}

// offline fails every request.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.ErrUnsupported }

// A Recorder keeps each file that is opened through it.
type Recorder struct {
	from fs.FS
	most int64

	mu    sync.Mutex
	files api.Bundle
}

// NewRecorder returns a recorder for files of at most that many bytes.
func NewRecorder(most int64) *Recorder { return &Recorder{most: most, files: api.Bundle{}} }

// Forget drops the files that have been opened so far.
func (r *Recorder) Forget() { clear(r.files) }

// Over makes r read from files, and returns it.
func (r *Recorder) Over(files fs.FS) fs.FS {
	r.from = files
	return r
}

// Open implements fs.FS.
func (r *Recorder) Open(name string) (fs.File, error) {
	data, err := r.read(name)
	file := api.File{Data: data}
	if err != nil {
		if withPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = withPath.Err
		}
		file.Problem = err.Error()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files[name] = file
	return r.files.Open(name)
}

// read stops just past the size limit, which the generator then reports.
func (r *Recorder) read(name string) ([]byte, error) {
	f, err := r.from.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	if inMemory, ok := f.(interface{ Bytes() []byte }); ok {
		return inMemory.Bytes(), nil
	}
	var data bytes.Buffer
	_, err = data.ReadFrom(io.LimitReader(f, r.most+1))
	return data.Bytes(), err
}
