package local

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// Bundle returns the local files that a definition's tools are made from, when opts.Files
// is r. Only generating follows every reference, so it does that once, offline. The workspace
// could ask for each file in turn, but then a server would choose what is read here.
func (r *Recorder) Bundle(ctx context.Context, def *integration.Definition, opts integration.Options) (api.Bundle, error) {
	if opts.Files == nil {
		return nil, nil
	}
	opts.Transport, opts.Progress, opts.Answers = offline{}, nil, true
	_, err := integration.Generate(ctx, def, opts)
	// A source that cannot be read is for the workspace to judge. It may have the last good tools.
	if _, unread := errors.AsType[*integration.SourceError](err); err != nil && (!unread || errors.Is(err, integration.ErrLimit)) {
		return nil, err
	}
	return r.files, nil
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.ErrUnsupported }

// A Recorder keeps each file that is opened through it.
type Recorder struct {
	from fs.FS
	most int64

	mu    sync.Mutex
	files api.Bundle
}

// NewRecorder returns one for files of at most that many bytes.
func NewRecorder(most int64) *Recorder { return &Recorder{most: most, files: api.Bundle{}} }

// Forget drops the files that have been opened so far.
func (r *Recorder) Forget() { clear(r.files) }

// Over makes r the way in to other files.
func (r *Recorder) Over(files fs.FS) fs.FS {
	r.from = files
	return r
}

// Open implements fs.FS.
func (r *Recorder) Open(name string) (fs.File, error) {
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
