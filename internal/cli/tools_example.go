package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/render/review"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// flagFor returns the flag that gives an input in a call, or "" for one that
// goes inside --json. --intent is no clash: it gives a tool's own input of that name.
func flagFor(in toolspec.Input) string {
	if !in.File && needsJSON(in) {
		return ""
	}
	for _, flag := range []string{in.Flag, in.Name} {
		isTaken := slices.Contains(callFlagNames(), flag) || flag == "intent" && in.Name != flag
		isPlainWord := shellWord(flag) == flag && !strings.HasPrefix(flag, "-")
		if isPlainWord && !isTaken {
			return flag
		}
	}
	return ""
}

// needsJSON reports whether an input takes only objects, or lists whose items cannot be given as flags either.
func needsJSON(in toolspec.Input) bool {
	if !onlyStructured(in.Types) {
		return false
	}
	return !slices.Contains(in.Types, "array") || onlyStructured(in.ItemTypes)
}

// onlyStructured reports whether the types, apart from null, are an object or a list and nothing else.
func onlyStructured(types []string) bool {
	found := false
	for _, name := range types {
		switch name {
		case "object", "array":
			found = true
		case "null":
		default:
			return false
		}
	}
	return found
}

// exampleCall returns a command that gives each needed input, in parts that
// belong on one line. Each input's Flag is that of flagFor.
func exampleCall(t *toolspec.Tool, inputs []toolspec.Input) []string {
	integration := strings.TrimSuffix(t.ID, "."+t.Name)
	parts := []string{"spotlight " + shellWord(integration) + " " + shellWord(t.Name)}
	var members []string
	needed := t.Needed(inputs)
	for _, in := range inputs {
		// Descriptions often call the file of an upload optional.
		isUpload := in.File && t.Places()[in.Name].In == toolspec.InWholeBody
		if !isUpload && !slices.Contains(needed, in.Name) {
			continue
		}
		if flags := exampleFlags(in); len(flags) > 0 {
			parts = append(parts, flags...)
		} else {
			name, _ := json.Marshal(in.Name) // A string always encodes.
			members = append(members, string(name)+":"+string(in.Example()))
		}
	}
	if len(members) > 0 {
		parts = append(parts, "--json "+shellWord(review.Visible("{"+strings.Join(members, ",")+"}")))
	}
	if t.Approval != nil {
		parts = append(parts, "--intent 'Why this call is needed'")
	}
	return parts
}

// exampleFlags returns nothing for an example that only JSON can spell.
func exampleFlags(in toolspec.Input) (flags []string) {
	flag := "--" + in.Flag
	switch {
	case in.Flag == "":
		return nil
	case in.File:
		return []string{flag + " @FILE"}
	}
	example := in.Example()
	var values []json.RawMessage
	if json.Unmarshal(example, &values) != nil {
		values = []json.RawMessage{example}
	}
	for _, value := range values {
		text, ok := exampleFlagValue(value)
		if !ok {
			return nil
		}
		switch {
		case string(example) == "true" && slices.Contains(in.Types, "boolean"):
			flags = append(flags, flag)
		case string(value) == "true" || string(value) == "false" || strings.HasPrefix(text, "-"):
			flags = append(flags, flag+"="+shellWord(text))
		default:
			flags = append(flags, flag+" "+shellWord(text))
		}
	}
	return flags
}

// exampleFlagValue returns a JSON value as a flag spells it.
// An object, a list, null and unprintable text have no such form.
func exampleFlagValue(value json.RawMessage) (text string, ok bool) {
	switch value[0] {
	case '{', '[', 'n':
		return "", false
	case '"':
		err := json.Unmarshal(value, &text)
		return text, err == nil && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
	}
	return string(value), true
}

// shellWord quotes text so that a POSIX shell reads it as one word, and expands nothing.
func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/@+"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(output.Printable(text), "'", `'\''`) + "'"
}
