package api

import "time"

// Pruning asks for a team's old calls to be removed from the journal.
type Pruning struct {
	// Before is the time before which a call must have ended.
	Before time.Time `json:"before"`
}

// Pruned counts what a [Pruning] removed.
type Pruned struct {
	Calls int `json:"calls"`
	// Runs counts the ended runs that had no call left.
	Runs int `json:"runs"`
}
