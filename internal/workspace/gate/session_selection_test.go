package gate

import (
	"strings"
	"testing"
)

func TestWhichNamesSelect(t *testing.T) {
	const selecting = "select select-board use-database switch-org set-active-account kubectl-use-context change-directory"
	const others = "select-rows list-projects get-switch set-title create-project activate-user list-use-cases"
	for names, want := range map[string]bool{selecting: true, others: false} {
		for name := range strings.FieldsSeq(names) {
			if namesSelection(name) != want {
				t.Errorf("%s: want %t", name, want)
			}
		}
	}
}
