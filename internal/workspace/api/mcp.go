package api

import "github.com/spotlight-tools/spotlight/integration"

// LongestWatch is the most bytes of [NewCall.Watch].
const LongestWatch = 64

// Progress is what an MCP server has reported of a call so far.
type Progress struct {
	// Count is how many reports there have been, and Latest holds the last few, the oldest first.
	Count  int                    `json:"count"`
	Latest []integration.Progress `json:"latest,omitempty"`
}

// After returns the reports that one who has seen so many has not.
func (p Progress) After(seen int) []integration.Progress {
	unseen := min(max(p.Count-seen, 0), len(p.Latest))
	return p.Latest[len(p.Latest)-unseen:]
}

// Instructions is what an integration's MCP server says of how to use its tools. It is the server's own text.
type Instructions struct {
	Integration string `json:"integration"`
	Text        string `json:"text"`
}
