package api

import (
	"time"
)

// Action is what a [Change] did.
type Action string

// The actions.
const (
	Set     Action = "set" // made, or replaced
	Removed Action = "removed"
	Listed  Action = "listed" // an MCP server's tools differed when they were listed again
	// Restored is the action of a change to the whole workspace, which has come from a backup.
	Restored Action = "restored"
)

// Change is one change to a team's configuration. No part of it holds a secret.
type Change struct {
	// ID rises with each change.
	ID int64     `json:"id"`
	At time.Time `json:"at"`
	// By is the person who made it. A listing has none.
	By string `json:"by,omitempty"`
	// Kind is what was changed, such as "secret", and Key says which.
	Kind    string        `json:"kind"`
	Key     string        `json:"key"`
	Action  Action        `json:"action"`
	Details ChangeDetails `json:"details"`
}

// ChangeDetails is what more there is to say of a [Change]. Tools are named by ID.
type ChangeDetails struct {
	// Note is a few words on what the thing now is.
	Note string `json:"note,omitempty"`
	// Added and Changed name tools. Those of a new integration are only counted, in Note.
	Added   []string `json:"added,omitempty"`
	Changed []string `json:"changed,omitempty"`
	// Diff says how a listing changed the tools that stay, with their old and new text. No person saw that happen.
	Diff Diff `json:"diff,omitzero"`
	// Stranded names the tools that are no longer offered.
	Stranded []Stranded `json:"stranded,omitempty"`
	// Taken names the tools that a station held, and no longer does.
	Taken []string `json:"taken,omitempty"`
	// Disconnected lists the accounts that were dropped, and must be connected again.
	Disconnected []Disconnected `json:"disconnected,omitempty"`
	// Held names tools that a listing would have freed, and Freed those that an apply did.
	Held  []string `json:"held,omitempty"`
	Freed []string `json:"freed,omitempty"`
	// Conditioned names the tools that may now run without asking, under a condition that is new or has changed.
	Conditioned []string `json:"conditioned,omitempty"`
	// Voided holds the ids of waiting calls whose tool changed or went away.
	Voided []string `json:"voided,omitempty"`
}

// Accounts names the accounts that were disconnected, for a sentence.
func (d ChangeDetails) Accounts() []string { return Breaks{Disconnected: d.Disconnected}.Accounts() }

// Stranded is a tool that is no longer offered.
type Stranded struct {
	Tool string `json:"tool"`
	// Stations lists the stations that held it, each as LINE/KEY.
	Stations []string `json:"stations"`
}

// SplitStranded returns the stranded tools that some station held, and the IDs of the rest.
func (d ChangeDetails) SplitStranded() (atStations []Stranded, others []string) {
	for _, t := range d.Stranded {
		if len(t.Stations) > 0 {
			atStations = append(atStations, t)
		} else {
			others = append(others, t.Tool)
		}
	}
	return atStations, others
}

// A page of changes has DefaultChanges unless it asks for another number, and at most MaxChanges.
const (
	DefaultChanges = 50
	MaxChanges     = 1000
)
