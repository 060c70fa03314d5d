package api

import (
	"time"
)

// Dismissals ends many waiting calls unsent. It names them by IDs, or else picks those in the caller's inbox
// that meet each of Run, Tool and OlderThan that is given.
type Dismissals struct {
	IDs []string `json:"ids,omitempty"`
	Run string   `json:"run,omitempty"`
	// Tool is as in a [Filter].
	Tool      string    `json:"tool,omitempty"`
	OlderThan time.Time `json:"olderThan,omitzero"`
	Reason    string    `json:"reason,omitempty"`
}

// Filters reports whether any of Run, Tool and OlderThan is given.
func (d Dismissals) Filters() bool { return d.Run != "" || d.Tool != "" || !d.OlderThan.IsZero() }

// DismissedCalls says what [Dismissals] did.
type DismissedCalls struct {
	// Dismissed holds the ids of the calls that it ended.
	Dismissed []string   `json:"dismissed"`
	Left      []LeftCall `json:"left,omitempty"`
}

// LeftCall is a call that could not be decided, such as one that someone else had decided first.
type LeftCall struct {
	ID      string `json:"id"`
	Problem string `json:"problem"`
}
