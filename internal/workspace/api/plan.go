package api

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// Proposal is a definition to plan, or to apply as it was planned. Of its [Apply],
// only Definition, Location, Files, Header, Source, Hosts, Limits and Strict count.
type Proposal struct {
	Apply `json:",inline"`
	// New says that the team must not have the integration yet.
	New bool `json:"new,omitzero"`
	// Digest, if given, is the digest that the tools must have, or nothing is stored.
	Digest string `json:"digest,omitempty"`
	// Baseline, if given, asks for the plan's Diff.
	Baseline *Baseline `json:"baseline,omitzero"`
}

// Baseline names the stored tools that a [Proposal] is compared with. They are in
// another team, or under another id, when the proposal is to replace them.
type Baseline struct {
	Team        string `json:"team"`
	Integration string `json:"integration"`
	// Digest is the digest that the caller last read. A proposal with the same digest is taken to change nothing.
	Digest string `json:"digest,omitempty"`
}

// Plan is what applying a [Proposal] would do, or did.
type Plan struct {
	// Summary is nil when the definition is refused, or a read failed and no tools can stand in.
	Summary *Summary              `json:"summary,omitzero"`
	Refused []integration.Problem `json:"refused,omitempty"`
	// Diff says how the tools differ from the proposal's Baseline. It is nil without one, or without a Summary.
	Diff *Diff `json:"diff,omitzero"`
	// Breaks says what storing the tools makes stop working.
	Breaks Breaks `json:"breaks,omitzero"`
	// Problem says why the source could not be read.
	Problem string `json:"problem,omitempty"`
	// Connect says that the source is behind OAuth, and answered 401.
	Connect bool `json:"connect,omitzero"`
	// ReadWith names the secrets that the read asked for, and Missing those of them that are not set.
	ReadWith []string `json:"readWith,omitempty"`
	Missing  []string `json:"missing,omitempty"`
	// Withheld says that the source was read without its credentials,
	// since a token that only reads cannot use them on a new source.
	Withheld bool `json:"withheld,omitzero"`
	// Applied is nil for a dry run.
	Applied *Applied `json:"applied,omitzero"`
}

// Summary is what a reviewer needs of a tool set. It holds no schema.
type Summary struct {
	// Digest changes with anything in the set, apart from a failed read's problem and the warnings' lines.
	Digest    string              `json:"digest"`
	Tools     []ToolSummary       `json:"tools"`
	Warnings  []toolspec.Warning  `json:"warnings"`
	Described *toolspec.Described `json:"described,omitzero"`
	// Hosts and Limits are those that a workspace keeps with the tools. Limits is nil from an older server.
	Hosts  []string `json:"hosts,omitempty"`
	Limits *Limits  `json:"limits,omitzero"`
}

// ToolSummary says whether a tool waits, and where it leads.
type ToolSummary struct {
	Name    string `json:"name"`
	ID      string `json:"id"`
	Because string `json:"because,omitempty"`
	// Condition says in words when a call does not wait, though the tool does.
	Condition string `json:"condition,omitempty"`
	// WritesUnasked says that it may change data without waiting, always or under its condition.
	WritesUnasked bool   `json:"writesUnasked,omitzero"`
	Method        string `json:"method"`
	Scheme        string `json:"scheme,omitempty"`
	Host          string `json:"host"`
	// Path is the whole path, with that of the base URL. A GraphQL field or an MCP name follows a #.
	Path string `json:"path"`
	// Inputs is a digest of the inputs' schema without its prose, their places and their pinned values.
	Inputs string `json:"inputs"`
}

// Summarize returns a set's summary. Its Described.Hash leaves out the sketches of
// answers, so that it is the same whether or not the set was generated with them.
func Summarize(set *toolspec.Set) (*Summary, error) {
	summary := &Summary{Tools: make([]ToolSummary, len(set.Tools)), Warnings: set.Warnings}
	withoutAnswers := slices.Clone(set.Tools)
	parallel.Each(len(set.Tools), func(i int) {
		summary.Tools[i] = summarizeTool(&set.Tools[i])
		withoutAnswers[i].Answer = ""
	})
	if set.Described != nil {
		summary.Described = new(*set.Described)
		summary.Described.Hash = toolspec.Hash(withoutAnswers)
	}
	var err error
	summary.Digest, err = digest(set)
	return summary, err
}

// digest returns a set's [Summary.Digest].
func digest(set *toolspec.Set) (string, error) {
	head := *set
	head.Tools = nil
	head.Warnings = make([]toolspec.Warning, len(set.Warnings))
	for i, warning := range set.Warnings {
		// Text that only moves within a description must not make a plan show a change.
		warning.File = ""
		warning.Line = 0
		warning.Column = 0
		head.Warnings[i] = warning
	}
	if set.Described != nil {
		head.Described = new(*set.Described)
		head.Described.Problem = ""
		head.Described.Instructions = "" // A server may word them anew each time.
	}
	text, err := Marshal(&head)
	text = append(text, toolspec.Hash(set.Tools)...)
	return fmt.Sprintf("%x", sha256.Sum256(text)), err
}

func summarizeTool(t *toolspec.Tool) ToolSummary {
	address := t.Address()
	scheme, host, _ := strings.Cut(address.Origin, "://")
	summary := ToolSummary{
		Name:          t.Name,
		ID:            t.ID,
		WritesUnasked: t.MayWriteUnasked(),
		Condition:     t.Approval.Condition(),
		Method:        address.Method,
		Scheme:        scheme,
		Host:          host,
		Path:          address.Path,
		Inputs:        t.InputsDigest()[:16],
	}
	if t.Approval != nil {
		summary.Because = t.Approval.Because
	}
	return summary
}
