package vault

import (
	"slices"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
)

func TestEachPartOfABindingIsSealedWithTheValue(t *testing.T) {
	label := func(b integration.Binding) []string {
		var row store.Secret
		row.Bindings = []integration.Binding{b}
		return secretLabel("core", &row)
	}
	for _, edited := range []integration.Binding{
		{Host: "x"}, {Header: "x"}, {Query: "x"}, {Prefix: "x"}, {User: "x"}, {Basic: true}, {TokensOnly: true},
	} {
		if slices.Equal(label(edited), label(integration.Binding{})) {
			t.Errorf("a row that was edited to %+v would still open", edited)
		}
	}
}
