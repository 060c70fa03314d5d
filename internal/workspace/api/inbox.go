package api

// Tally is how many calls to one tool wait, of those that one run made or, with no run, one person.
type Tally struct {
	Run    string `json:"run,omitempty"`
	Caller string `json:"caller"`
	Tool   string `json:"tool"`
	Calls  int    `json:"calls"`
}
