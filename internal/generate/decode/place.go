package decode

import (
	"slices"
	"strconv"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Placed gives a problem the file, line and column of the value at its path, or of the nearest one around that.
func Placed(problem diagnostic.Diagnostic, root document.Node) diagnostic.Diagnostic {
	return placedAt(problem, nearest(root, problem.Path))
}

func placedAt(problem diagnostic.Diagnostic, n document.Node) diagnostic.Diagnostic {
	problem.File = n.Document().Name
	problem.Line = n.Line()
	problem.Column = n.Column()
	return problem
}

func nearest(n document.Node, path []string) document.Node {
	for _, key := range path {
		next := child(n, key)
		if !next.Given() {
			break
		}
		n = next
	}
	return n
}

// child returns an object's member, or an array's item by its position.
func child(n document.Node, key string) document.Node {
	items := slices.Collect(n.Items())
	i, err := strconv.Atoi(key)
	if err == nil && i >= 0 && i < len(items) {
		return items[i]
	}
	return n.Get(key)
}
