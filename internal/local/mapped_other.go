//go:build !unix

package local

import (
	"io/fs"
	"os"
)

func mapped(f *os.File) fs.File { return f }
