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
	structured := func(name string) bool { return name == "object" || name == "array" }
	onlyStructured := func(types []string) bool {
		return slices.ContainsFunc(types, structured) && !slices.ContainsFunc(types, func(name string) bool { return !structured(name) && name != "null" })
	}
	if !in.File && onlyStructured(in.Types) && (!slices.Contains(in.Types, "array") || onlyStructured(in.ItemTypes)) {
		return ""
	}
	for _, flag := range []string{in.Flag, in.Name} {
		ours := slices.Contains(callFlagNames(), flag) || flag == "intent" && in.Name != flag
		if !ours && flag != "" && flag[0] != '-' && shellWord(flag) == flag && !strings.Contains(flag, "=") {
			return flag
		}
	}
	return ""
}

// exampleCall returns a command that gives each needed input, in parts that
// belong on one line. Each input's Flag is that of flagFor.
func exampleCall(t *toolspec.Tool, inputs []toolspec.Input) []string {
	parts := []string{"spotlight " + shellWord(strings.TrimSuffix(t.ID, "."+t.Name)) + " " + shellWord(t.Name)}
	var members []string
	needed := t.Needed(inputs)
	for _, in := range inputs {
		// Descriptions often call the file of an upload optional.
		if upload := in.File && t.Places()[in.Name].In == toolspec.InWholeBody; !upload && !slices.Contains(needed, in.Name) {
			continue
		}
		if flags := exampleFlags(in); len(flags) > 0 {
			parts = append(parts, flags...)
		} else {
			name, _ := json.Marshal(in.Name) // a string always encodes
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
		text := string(value)
		if strings.ContainsAny(text[:1], "{[n") || text[0] == '"' && json.Unmarshal(value, &text) != nil || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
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

// shellWord quotes text so that a POSIX shell reads it as one word, and expands nothing.
func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,:/@+"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(output.Printable(text), "'", `'\''`) + "'"
}
