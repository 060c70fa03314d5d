package decode

import (
	"slices"
	"strconv"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Line returns the line of the value at path, or of the nearest one around it.
func Line(n document.Node, path []string) int {
	for _, key := range path {
		next := n.Get(key)
		if i, err := strconv.Atoi(key); err == nil {
			if items := slices.Collect(n.Items()); i >= 0 && i < len(items) {
				next = items[i]
			}
		}
		if !next.Given() {
			break
		}
		n = next
	}
	return n.Line()
}
