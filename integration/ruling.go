package integration

import (
	"github.com/spotlight-tools/spotlight/internal/document"
	"github.com/spotlight-tools/spotlight/internal/wire"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// A ruling is what the approval rules say of one call.
type ruling struct {
	// because is why the call waits. It is empty for one that runs without asking.
	because string
	// overlaps holds the IDs of the other tools whose request the call spells.
	overlaps []string
}

// rule applies the approval rules to a call. The inputs include the pinned ones.
func rule(_ *toolspec.Set, tool *toolspec.Tool, _ document.Node, _ *wire.Request) (ruling, error) {
	return ruling{because: tool.Approval.Reason()}, nil
}
