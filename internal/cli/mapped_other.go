//go:build !unix

package cli

import (
	"io/fs"
	"os"
)

func mapped(f *os.File) fs.File { return f }
