package api

import (
	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

// Rule is the caller's own rule for a tool that acts with their account.
type Rule struct {
	// Tool is the tool's ID. In a request, the path gives it.
	Tool string                `json:"tool,omitempty"`
	Rule approvaldefaults.Rule `json:"rule"`
	// TeamWaits says that the team has the tool wait, whatever the rule.
	TeamWaits bool `json:"teamWaits,omitzero"`
}
