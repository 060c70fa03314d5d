// Package approvaldefaults decides which tools wait for a person, and why. It
// holds only pure functions, so a control plane can apply the same rules.
package approvaldefaults

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Intent is the input that is kept for the agent's own sentence about a call
// that waits. A tool that waits cannot have an input of this name.
const Intent = "intent"

// MethodReads reports whether an HTTP method only reads. Methods are
// case-sensitive, and any that is not known to read counts as a write.
func MethodReads(method string) bool {
	return method == "GET" || method == "HEAD" || method == "OPTIONS" || method == "QUERY"
}

// DefaultReason is why a write waits, in the integration that is called name.
func DefaultReason(name string) string {
	return "It changes data in " + strings.TrimSuffix(name, ".") + "."
}

// DoubtReason is why a read that [LooksLikeAWrite] waits, in the integration that is called name.
func DoubtReason(name string) string {
	return "It may change data in " + strings.TrimSuffix(name, ".") + "."
}

// Override is a team's choice for a tool. In a definition it is false, true, or an object with
// because, unless or both. The zero value is true: the tool waits, for the default reason.
type Override struct {
	// Free lets the tool run without asking.
	Free bool
	// Because is the reason that the person is shown.
	Because string
	// Unless is a JSON object with a JSON Schema for each of some inputs. A call that fits them runs without asking.
	Unless json.RawMessage
}

// Decide returns why a tool waits, or "" if it runs without asking. A read runs
// and a write waits unless overrides say otherwise. Where they disagree the tool
// waits, for the first reason among them.
func Decide(name string, reads bool, overrides ...Override) string {
	if i := slices.IndexFunc(overrides, func(o Override) bool { return o.Because != "" }); i >= 0 {
		return overrides[i].Because
	}
	waits := slices.ContainsFunc(overrides, func(o Override) bool { return !o.Free })
	if waits || len(overrides) == 0 && !reads {
		return DefaultReason(name)
	}
	return ""
}

// DecideDoubted is [Decide] for a read that [LooksLikeAWrite]. It waits as a write
// does, and its default reason is [DoubtReason].
func DecideDoubted(name string, overrides ...Override) string {
	because := Decide(name, false, overrides...)
	if because == "" || slices.ContainsFunc(overrides, func(o Override) bool { return o.Because != "" }) {
		return because
	}
	return DoubtReason(name)
}

// Unless returns the condition under which a tool that waits runs without asking, or nil.
// As in [Decide], the tool waits where overrides disagree: all but one of them must be Free.
func Unless(overrides ...Override) json.RawMessage {
	waiting := slices.DeleteFunc(slices.Clone(overrides), func(o Override) bool { return o.Free })
	if len(waiting) != 1 {
		return nil
	}
	return waiting[0].Unless
}

// overrideObject is how an Override is written when it is neither true nor false.
type overrideObject struct {
	Because string          `json:"because,omitempty"`
	Unless  json.RawMessage `json:"unless,omitempty"`
}

// MarshalJSON writes the override as a definition does.
func (o Override) MarshalJSON() ([]byte, error) {
	if o.Because != "" || o.Unless != nil {
		return json.Marshal(overrideObject{Because: o.Because, Unless: o.Unless})
	}
	return json.Marshal(!o.Free)
}

// UnmarshalJSON reads the override as a definition writes it.
func (o *Override) UnmarshalJSON(data []byte) error {
	waits := true
	if json.Unmarshal(data, &waits) == nil {
		*o = Override{Free: !waits}
		return nil
	}
	var written overrideObject
	if json.Unmarshal(data, &written) != nil || strings.TrimSpace(written.Because) == "" && written.Unless == nil {
		return errors.New(`an approval is true, false or {"because": REASON, "unless": CONDITION}`)
	}
	*o = Override{Because: written.Because, Unless: written.Unless}
	return nil
}
