package api

import (
	"bytes"
	"errors"
	"io/fs"
	"time"
)

// Bundle is the local files that a client sends, which are the only ones that an
// apply can read. Unlike most file systems, it takes the client's own paths.
type Bundle map[string]File

// File is a local file's bytes, or why they could not be read.
type File struct {
	Data    []byte `json:"data,omitzero"`
	Problem string `json:"problem,omitempty"`
}

// Open implements fs.FS.
func (b Bundle) Open(name string) (fs.File, error) {
	file, sent := b[name]
	switch {
	case !sent:
		return nil, errors.New("it was not sent with the definition")
	case file.Problem != "":
		return nil, errors.New(file.Problem)
	}
	return bundled{bytes.NewBuffer(file.Data), name}, nil
}

// A bundled is an open file, and its own fs.FileInfo. Its Bytes saves the generator a copy.
type bundled struct {
	*bytes.Buffer
	name string
}

func (f bundled) Stat() (fs.FileInfo, error) { return f, nil }
func (f bundled) Name() string               { return f.name }
func (f bundled) Size() int64                { return int64(f.Len()) }
func (bundled) Close() error                 { return nil }
func (bundled) Mode() fs.FileMode            { return 0o400 }
func (bundled) ModTime() time.Time           { return time.Time{} }
func (bundled) IsDir() bool                  { return false }
func (bundled) Sys() any                     { return nil }
