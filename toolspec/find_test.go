package toolspec_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/toolspec"
)

func TestFindTool(t *testing.T) {
	t.Parallel()
	var tools []toolspec.Tool
	for _, id := range []string{
		"books.create-loan", "books.delete-loan", "books.delete-loan-reminder", "books.get-loan", "books.list-loans",
		"cafe.list-loans",
	} {
		_, name, _ := strings.Cut(id, ".")
		tools = append(tools, toolspec.Tool{ID: id, Name: name})
	}
	for name, want := range map[string]string{"get-loan": "books.get-loan", "cafe.list-loans": "cafe.list-loans"} {
		if tool, err := toolspec.Find(tools, name); err != nil || tool.ID != want {
			t.Errorf("%s gives %v, %v; want %s", name, tool, err, want)
		}
	}
	for name, want := range map[string]string{
		"list-loans":    "books.list-loans",
		"books.get-lon": "books.get-loan",
		"cafe.get-loan": "books.get-loan",
		"deleteLoan":    "books.delete-loan",
		"loan-delete":   "books.delete-loan",
	} {
		var unknown *toolspec.UnknownToolError
		if _, err := toolspec.Find(tools, name); !errors.As(err, &unknown) || unknown.Nearest[0] != want || unknown.Shared != (name == "list-loans") {
			t.Errorf("%s gives %v; want %s suggested first", name, err, want)
		}
	}
}
