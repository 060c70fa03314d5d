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
	return bundleFile{Buffer: bytes.NewBuffer(file.Data), name: name}, nil
}

// A bundleFile is an open file of a [Bundle], and is its own fs.FileInfo.
// Its Bytes method lets the generator read it without a copy.
type bundleFile struct {
	*bytes.Buffer
	name string
}

func (f bundleFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f bundleFile) Name() string               { return f.name }
func (f bundleFile) Size() int64                { return int64(f.Len()) }
func (bundleFile) Close() error                 { return nil }
func (bundleFile) Mode() fs.FileMode            { return 0o400 }
func (bundleFile) ModTime() time.Time           { return time.Time{} }
func (bundleFile) IsDir() bool                  { return false }
func (bundleFile) Sys() any                     { return nil }
