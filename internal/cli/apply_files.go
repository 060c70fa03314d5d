package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/api"
)

// filesRead returns the local files that a definition's tools are made from. Only
// generating follows every reference, so it does that once, offline. The workspace
// could ask for each file in turn, but then a server would choose what is read here.
func filesRead(ctx context.Context, src *loaded, r *fileRecorder) (api.Bundle, error) {
	if src.opts.Files == nil {
		return nil, nil
	}
	// A bare OpenAPI description is the one SOURCE that is needed as a file.
	if !src.Bare || src.Definition.OpenAPI == nil {
		clear(r.files)
	}
	opts := src.opts
	opts.Transport, opts.Progress, opts.Answers = offline{}, nil, true
	_, err := integration.Generate(ctx, src.Definition, opts)
	// A source that cannot be read is for the workspace to judge. It may have the last good tools.
	if _, unread := errors.AsType[*integration.SourceError](err); err != nil && (!unread || errors.Is(err, integration.ErrLimit)) {
		return nil, withHint(err)
	}
	return r.files, nil
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.ErrUnsupported }

// A fileRecorder keeps each file that is opened through it.
type fileRecorder struct {
	from fs.FS
	most int64

	mu    sync.Mutex
	files api.Bundle
}

// over makes r the way in to other files.
func (r *fileRecorder) over(files fs.FS) fs.FS {
	r.from = files
	return r
}

// Open implements fs.FS.
func (r *fileRecorder) Open(name string) (fs.File, error) {
	var file api.File
	var err error
	if file.Data, err = r.read(name); err != nil {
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
func (r *fileRecorder) read(name string) ([]byte, error) {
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
