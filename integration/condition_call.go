package integration

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/condition"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/generate/wire"
	"github.com/spotlight-tools/spotlight/internal/guard/egress"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// meetsCondition reports whether a call fits its tool's condition beyond doubt. It judges
// the inputs that the request is built from, and not those that the caller wrote.
func meetsCondition(ctx context.Context, call source.Call) bool {
	if !call.Tool.Approval.Conditional() {
		return false
	}
	unless, problems := condition.Parse(call.Tool.Approval.Unless)
	if problems != nil { // A saved set may come from a later release.
		return false
	}
	call, err := call.JoinPins()
	if err != nil {
		return false
	}
	fits := call.Set.CheckContext(ctx, unless.Schema(), call.Inputs) == nil
	return fits && unless.Clear(call.Tree) && !mayBeOverridden(unless, call)
}

// mayBeOverridden reports whether the request holds something that a server may take in place of
// what the condition saw: another value under the same name, a list's separator, or another method.
// Many servers merge the path, the query and the body, so the part of the request does not count.
func mayBeOverridden(unless *condition.Condition, call source.Call) bool {
	judged := map[string]document.Node{}
	for input, value := range call.Tree.Members() {
		if !unless.Names(input) {
			continue
		}
		if splitsInRequest(call.Tool, input, value) {
			return true
		}
		for name, part := range requestFields(call.Tool, input, value) {
			judged[condition.FoldName(name)] = part
		}
	}
	for input, value := range call.Tree.Members() {
		if _, pinned := call.Tool.Pinned[input]; pinned {
			continue
		}
		for name, part := range requestFields(call.Tool, input, value) {
			if egress.MethodOverride(name) {
				return true
			}
			other, taken := judged[condition.FoldName(name)]
			if taken && other != part && !sameScalar(other, part) {
				return true
			}
		}
	}
	return false
}

func sameScalar(a, b document.Node) bool {
	return a.Kind() < document.Array && b.Kind() < document.Array && a.Spelled() == b.Spelled()
}

// requestFields yields the values that an input puts at the top of a part of the request, by their names there.
func requestFields(tool *toolspec.Tool, input string, value document.Node) iter.Seq2[string, document.Node] {
	place := tool.Places()[input]
	if value.Kind() == document.Object && spreads(tool, place) {
		return value.Members()
	}
	return func(yield func(string, document.Node) bool) {
		yield(cmp.Or(place.Name, input), value)
	}
}

// spreads reports whether each member of an object in this place is written as a field of its own.
func spreads(tool *toolspec.Tool, place toolspec.Place) bool {
	switch place.In {
	case toolspec.InWholeBody, toolspec.InQueryString, toolspec.InMCPOthers:
		return true
	case toolspec.InQuery, toolspec.InCookie, toolspec.InBody:
		encoding, styled := encodingOf(tool, place)
		return styled && encoding.Style != wire.StyleDeepObject
	}
	return false
}

// encodingOf returns how a value in this place is written, and whether that is in one of OpenAPI's styles.
func encodingOf(tool *toolspec.Tool, place toolspec.Place) (encoding toolspec.Encoding, styled bool) {
	switch {
	case tool.HTTP == nil:
		return encoding, false
	case place.In == toolspec.InBody && tool.HTTP.Body != nil:
		encoding = tool.HTTP.Body.Fields[place.Name]
		return encoding, encoding.Style != "" || encoding.Explode != nil
	}
	return place.Encoding, place.ContentType == "" && place.In != toolspec.InWholeBody
}

// splitsInRequest reports whether a list or an object is written in a style, and has an item that holds the
// style's separator. Most servers split after they decode, and so would find items that nothing has judged.
func splitsInRequest(tool *toolspec.Tool, input string, value document.Node) bool {
	encoding, styled := encodingOf(tool, tool.Places()[input])
	if !styled {
		return false
	}
	separators := wire.Separators(encoding.Style)
	for item := range value.Items() {
		if strings.ContainsAny(item.Text(), separators) {
			return true
		}
	}
	for name, member := range value.Members() {
		if encoding.Style != wire.StyleDeepObject && strings.ContainsAny(name+member.Text(), separators) {
			return true
		}
	}
	return false
}
