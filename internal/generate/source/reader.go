package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/guard/urls"
)

// Reader reads the files and URLs of one source, within limits. It is safe for
// concurrent use.
type Reader struct {
	// Schemas bounds the schemas that are converted from the source.
	Schemas *schema.Meter
	// Files holds the local files that may be read. Nil allows none.
	Files fs.FS
	// Base is where the definition is. Relative locations start beside it.
	Base *url.URL
	// Client is guarded by Policy.
	Client   *http.Client
	Policy   egress.Policy
	Limits   document.Limits
	MaxFiles int
	Timeout  time.Duration
	// Progress, if set, is told how much of a URL has arrived. Total is -1 when unknown.
	Progress func(url string, read, total int64)
	// Answers asks loaders to sketch each operation's answer.
	Answers bool
	// Known is a file that was read earlier, and is not read again.
	Known *File
	// Redactor finds the keys that the source is read with. It may be nil.
	Redactor *redact.Redactor

	bytes, files atomic.Int64
	referenced   sync.Map // URL -> func() (*document.Document, error)
	fatal        atomic.Pointer[error]
}

// File is the text of a file, a URL or an inline document.
type File struct {
	// Name is how messages refer to it. It holds no credential.
	Name string
	// Asked is the location that was read, and URL where it led.
	Asked, URL *url.URL
	Text       string

	doc *document.Document
}

// IsRemote reports whether u is fetched rather than opened.
func IsRemote(u *url.URL) bool { return u != nil && (u.Scheme != "" || u.Host != "") }

// Locate resolves a location that a person wrote: a URL, or a path beside base.
func Locate(base *url.URL, location string) (*url.URL, error) {
	if !strings.Contains(location, "://") && !IsRemote(base) {
		name := filepath.ToSlash(location)
		if base != nil && !filepath.IsAbs(location) {
			name = path.Join(path.Dir(base.Path), name)
		}
		return &url.URL{Path: path.Clean(name)}, nil
	}
	u, err := document.Join(base, location)
	if err != nil {
		return nil, err
	}
	u.Fragment = ""
	return u, nil
}

// Shown names a location in messages.
func Shown(u *url.URL) string {
	if IsRemote(u) {
		return urls.Shown(u)
	}
	return u.Path
}

// Read reads a location that the definition names.
func (r *Reader) Read(ctx context.Context, location string) (*File, error) {
	u, err := Locate(r.Base, location)
	if err != nil {
		return nil, err
	}
	if r.Known != nil && r.Known.Asked != nil && r.Known.Asked.String() == u.String() {
		return r.Known, nil
	}
	return r.read(ctx, u)
}

// ReadEither reads location if it is set, and otherwise returns the inline text.
func (r *Reader) ReadEither(ctx context.Context, location, name, text string) (*File, error) {
	if location != "" {
		return r.Read(ctx, location)
	}
	return r.Inline(name, text), nil
}

// Inline returns a document that the definition holds, as a file beside it.
func (r *Reader) Inline(name, text string) *File {
	if r.Known != nil && r.Known.Text == text && text != "" {
		return r.Known
	}
	return &File{Name: name, URL: r.Base, Text: strings.TrimPrefix(text, "\ufeff")}
}

// Parse returns the file as a tree.
func (r *Reader) Parse(ctx context.Context, f *File) (*document.Document, error) {
	if f.doc != nil {
		return f.doc, nil
	}
	return document.Parse(ctx, f.Name, f.URL, f.Text, r.Limits)
}

// Keep remembers the file's tree, so that Parse does not build it again.
func (f *File) Keep(doc *document.Document) { f.doc = doc }

func (r *Reader) read(ctx context.Context, u *url.URL) (*File, error) {
	f := &File{Name: Shown(u), Asked: u, URL: u}
	var data []byte
	var err error
	switch {
	case r.files.Add(1) > int64(r.MaxFiles):
		err = fmt.Errorf("%w: more files than the file limit of %d", document.ErrLimit, r.MaxFiles)
	case IsRemote(u):
		data, f.URL, err = r.get(ctx, u)
	default:
		data, err = r.open(u.Path)
	}
	if err != nil {
		return nil, &document.Error{File: f.Name, Err: err}
	}
	f.Text, err = document.Text(f.Name, data)
	return f, err
}

// get fetches a URL, and returns where its redirects ended.
func (r *Reader) get(ctx context.Context, u *url.URL) ([]byte, *url.URL, error) {
	answer, err := r.Fetch(ctx, http.MethodGet, u, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	return answer.Body, answer.URL, answer.Failure()
}

func (r *Reader) open(name string) ([]byte, error) {
	if r.Files == nil {
		return nil, fmt.Errorf("%w: no local file may be read here", egress.ErrNotAllowed)
	}
	file, err := r.Files.Open(name)
	if errors.Is(err, fs.ErrInvalid) && !fs.ValidPath(name) {
		return nil, fmt.Errorf("%w: a path must be relative to the files that may be read, and stay among them",
			egress.ErrNotAllowed)
	}
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	info, err := file.Stat()
	if err != nil {
		return nil, withoutPath(err)
	}
	if info.IsDir() {
		return nil, errors.New("it is a folder; name the description's first file")
	}
	data, err := r.ReadAll(file, info.Size())
	return data, withoutPath(err)
}

// withoutPath keeps a machine's paths out of messages that are stored.
func withoutPath(err error) error {
	var withPath *fs.PathError
	if errors.As(err, &withPath) {
		return withPath.Err
	}
	return err
}

// ReadAll reads to the end, within what is left of the size limit. The expected
// size, if it is known, saves copying.
func (r *Reader) ReadAll(from io.Reader, expected int64) ([]byte, error) {
	left := r.Limits.Bytes - r.bytes.Load()
	if expected > left {
		return nil, r.Limits.TooLarge()
	}
	data, err := readAll(io.LimitReader(from, left+1), expected)
	if r.bytes.Add(int64(len(data))) > r.Limits.Bytes {
		return nil, r.Limits.TooLarge()
	}
	return data, err
}

func readAll(from io.Reader, expected int64) ([]byte, error) {
	if expected <= 0 {
		return io.ReadAll(from) // A Buffer that grows takes twice the memory on the way.
	}
	// The spare room lets the buffer meet the end without growing.
	text := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	_, err := text.ReadFrom(from)
	return text.Bytes(), err
}
