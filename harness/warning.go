package harness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/diagnostic"
)

// Warning says where a harness departs from the profile.
//
// Its Path leads to the rule or the native setting. It has a File, Line and Column if the profile
// was read by [ParseFile]. Its Message stands alone: it names the harness and the rule or setting.
type Warning struct {
	diagnostic.Diagnostic
	// Harness is empty if the warning holds for every harness.
	Harness Name `json:"harness,omitempty"`
	// Rule is the rule concerned, as it was written.
	Rule string `json:"rule,omitempty"`
}

// String gives the file and line, if they are known, and the message.
func (w Warning) String() string {
	if w.File == "" {
		return w.Message
	}
	return w.Place() + ": " + w.Message
}

// These are the codes of warnings. They are stable.
const (
	// Stricter marks a rule that a harness holds by refusing or asking more.
	Stricter diagnostic.Code = "stricter"
	// NotHeld marks a deny or an ask that a harness does not hold, or not in every case.
	NotHeld diagnostic.Code = "not-held"
	// HookOnly marks a rule that the harness's own rules cannot express, and the permission hook holds.
	HookOnly diagnostic.Code = "hook-only"
	// OwnPrompt marks an ask that is put by the harness, and never reaches the inbox.
	OwnPrompt diagnostic.Code = "own-prompt"
	// NoEffect marks a rule that can decide nothing.
	NoEffect diagnostic.Code = "no-effect"
	// AsText marks a pattern in which text such as {a,b} or a final :* has no special meaning.
	AsText diagnostic.Code = "as-text"
	// Unreachable marks a server whose transport the harness does not speak.
	Unreachable diagnostic.Code = "unreachable"
	// NativeReplaces marks a native setting that took a generated one's place.
	NativeReplaces diagnostic.Code = "native-replaces"
	// NativeIgnored marks a native setting that was left out, since it would undo a rule.
	NativeIgnored diagnostic.Code = "native-ignored"
)

// warn adds a warning for the current harness. Its message is the rule's text, a space, and the formatted text.
func (r *renderer) warn(code diagnostic.Code, about rule, format string, args ...any) {
	r.warnings = append(r.warnings, Warning{
		Diagnostic: diagnostic.Diagnostic{
			Code:    code,
			Message: about.text + " " + fmt.Sprintf(format, args...),
			Path:    rulePath(about.verdict, about.index),
		},
		Harness: r.harness,
		Rule:    about.text,
	})
}

// warnOfNative adds a warning about the setting at a path within the current harness's native settings.
func (r *renderer) warnOfNative(code diagnostic.Code, setting []string, text string) {
	path := slices.Concat([]string{"native", string(r.harness)}, setting)
	r.warnings = append(r.warnings, Warning{
		Diagnostic: diagnostic.Diagnostic{Code: code, Message: diagnostic.JoinPath(path) + " " + text, Path: path},
		Harness:    r.harness,
	})
}

// warnInexpressible warns of a deny or an ask that none of the harness's own rules can express.
func (r *renderer) warnInexpressible(about rule, why string) {
	if r.hasHook() {
		r.warn(HookOnly, about, "is held by the permission hook alone, and not at all where hooks are off: %s.", why)
	} else {
		r.warn(NotHeld, about, "cannot be held at all: %s.", why)
	}
}

// folderBackslash finds a backslash before a character that needs no escape, as in a path from Windows.
var folderBackslash = regexp.MustCompile(`\\[\w.]`)

// warnIfMisleading warns of a pattern that will not match what its writer meant, in any harness.
func (r *renderer) warnIfMisleading(rule rule) {
	if rule.path != nil {
		glob := rule.path.glob()
		if strings.IndexAny(glob, `$"'“‘`) == 0 || hasBraceExpansion(glob) {
			r.warn(AsText, rule, "takes braces, quotes and variables as part of the file's name. "+
				"Write each path plainly, in a rule of its own.")
		}
		if folderBackslash.MatchString(glob) {
			r.warn(AsText, rule, `takes \ as an escape, and not as the end of a folder's name. Write / there.`)
		}
		return
	}
	allows := rule.verdict == Allow
	switch {
	case rule.command.isScript:
		r.warn(NoEffect, rule,
			"matches nothing: a pattern is commands and their redirections, without loops, groups or a final &.")
	case allows && rule.command.compound():
		r.warn(NoEffect, rule,
			"allows nothing, because each part of a compound command is judged by itself. Allow each part.")
	case allows && strings.HasSuffix(rule.command.text, ":*"):
		r.warn(AsText, rule, `allows only commands that have the colon. To allow any arguments, end it in " *".`)
	}
}
