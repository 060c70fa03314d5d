//go:build interop

package interop_test

import (
	"io"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/spotlight-tools/spotlight/integration"
)

// BenchmarkGraphQL reads a real schema and writes all its tools.
func BenchmarkGraphQL(b *testing.B) {
	for _, file := range []string{"github.graphql", "github.introspection.json", "hasura-hardcover.graphql", "shopify-admin.introspection.json"} {
		b.Run(strings.TrimSuffix(file, path.Ext(file)), func(b *testing.B) {
			data := read(b, "graphql/"+file+".gz")
			opts := integration.Options{Files: fstest.MapFS{file: {Data: data}}}
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				src, err := integration.Open(b.Context(), file, "", opts)
				if err != nil {
					b.Fatal(err)
				}
				set, err := integration.Generate(b.Context(), src.Definition, opts)
				if err == nil {
					err = set.WriteJSON(io.Discard)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
