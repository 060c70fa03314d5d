//go:build unix

package local

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// mapped lets a large file be read where it lies in the page cache, which saves
// clearing and filling as much memory again. The mapping lasts until the process ends.
func mapped(f *os.File) fs.File {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() < 1<<20 || info.Size() != int64(int(info.Size())) {
		return f
	}
	data, err := unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return f
	}
	return mappedFile{f, data}
}

type mappedFile struct {
	*os.File
	data []byte
}

// Bytes is what the generator's reader looks for.
func (f mappedFile) Bytes() []byte { return f.data }
