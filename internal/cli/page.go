package cli

import (
	"io"

	"github.com/spotlight-tools/spotlight/internal/review"
	"github.com/spotlight-tools/spotlight/toolspec"
)

func writePage(w io.Writer, set *toolspec.Set) error { return review.Write(w, set) }
