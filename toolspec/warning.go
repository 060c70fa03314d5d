package toolspec

import (
	"cmp"
	"slices"

	"github.com/spotlight-tools/spotlight/diagnostic"
)

// Warning is something that a person should know about a Set.
type Warning = diagnostic.Diagnostic

// Code is the kind of a Warning. Codes are stable.
type Code = diagnostic.Code

// The codes. docs/reference/mapping.md says what to do about each, and
// the pages on GraphQL and MCP about the last four.
const (
	TakesIntent       Code = "takes-intent"
	Unreadable        Code = "unreadable"
	UnresolvedRef     Code = "unresolved-ref"
	Unmatched         Code = "unmatched"
	AmbiguousOverride Code = "ambiguous-override"
	UnmetCondition    Code = "unmet-condition"
	NoOperations      Code = "no-operations"
	LooksLikeAWrite   Code = "looks-like-a-write"
	CredentialInput   Code = "credential-input"
	DroppedParameter  Code = "dropped-parameter"
	UnboundAction     Code = "unbound-action"
	RepeatedKey       Code = "repeated-key"
	UnreadOperations  Code = "unread-operations"
	Subscription      Code = "subscription"
	PartialList       Code = "partial-list"
	RepeatedTool      Code = "repeated-tool"
	RequiresTask      Code = "requires-task"
)

// SortWarnings puts warnings in a Set's order: by code, tool, place and message.
func SortWarnings(warnings []Warning) {
	slices.SortFunc(warnings, func(a, b Warning) int {
		return cmp.Or(
			cmp.Compare(a.Code, b.Code),
			cmp.Compare(a.Tool, b.Tool),
			cmp.Compare(a.At, b.At),
			cmp.Compare(a.Message, b.Message),
		)
	})
}
