package api

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/harness"
)

const (
	// AskPrefix and a rule's kind make the Tool of a harness's request for permission.
	// No integration can have that ID.
	AskPrefix = "profile."
	// AskLease is how long a request waits after its hook was last heard from.
	AskLease = 30 * time.Second
)

// IsAsk reports whether the call is a harness's request for permission.
// Such a call has no Request, and approving it sends nothing.
func (c *Call) IsAsk() bool { return strings.HasPrefix(c.Tool, AskPrefix) }

// NewAsk is a harness's request for permission, which its hook sends to the workspace for a decision.
type NewAsk struct {
	Harness harness.Name `json:"harness"`
	// Request is the request as the harness wrote it.
	Request json.RawMessage `json:"request"`
	// Targets holds the real paths of those that the request reaches through symbolic links.
	Targets []string `json:"targets,omitempty"`
	// Dir is the run's working directory, and Home is its user's home directory.
	Dir  string `json:"dir"`
	Home string `json:"home,omitempty"`
}

// Judged is what the run's profile makes of a [NewAsk].
type Judged struct {
	// Waits is the id of the call that a person must first approve, if any.
	Waits string `json:"waits,omitempty"`
	// Reply is what the hook then prints.
	Reply string `json:"reply"`
}

// Asked is the Inputs of a call that [Call.IsAsk].
type Asked struct {
	// Input holds the arguments of the harness's own Tool.
	Input   json.RawMessage `json:"input"`
	Tool    string          `json:"tool"`
	Harness harness.Name    `json:"harness"`
	// Dir is the harness's working directory.
	Dir     string   `json:"dir,omitempty"`
	Targets []string `json:"targets,omitempty"`
}

// AskText lays out the whole of a request for a person. Each line of the agent's own is
// indented under its name, so that none can pass for another part.
func (c *Call) AskText() string {
	var asked Asked
	_ = Unmarshal(c.Inputs, &asked) // the workspace wrote it
	input, err := ParseObject(asked.Input)
	if err != nil {
		input = Object{{Name: "input", Value: asked.Input}}
	}
	parts := []string{fmt.Sprintf("%s, by %s in %q", asked.Tool, asked.Harness, asked.Dir)}
	add := func(name, text string) {
		escapedName := strings.Trim(strconv.Quote(name), `"`)
		indentedText := strings.ReplaceAll(text, "\n", "\n  ")
		parts = append(parts, escapedName+":\n  "+indentedText)
	}
	for _, m := range input {
		text := string(m.Value)
		if strings.HasPrefix(text, `"`) {
			_ = Unmarshal(m.Value, &text) // it is a string
		}
		add(m.Name, text)
	}
	for _, target := range asked.Targets {
		add("through a link, it reaches", target)
	}
	return strings.Join(parts, "\n\n")
}
