package cli

import (
	"errors"
	"io"

	"github.com/spotlight-tools/spotlight/toolspec"
)

func writePage(io.Writer, *toolspec.Set) error { return errors.ErrUnsupported }
