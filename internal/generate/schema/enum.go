package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/prose"
)

// maxEnumNote bounds the sentence that names an enum's values, in characters.
const maxEnumNote = 1500

// explainEnum tells what the numbers of an enum stand for, and lets an enum of flags take their combinations.
func (m *merger) explainEnum() {
	s := m.s
	if !m.Habits || s.Enum == nil || !m.enumOwner.Given() {
		return
	}
	names, isFlags := readEnumExtensions(m.enumOwner)
	if names == nil && !isFlags {
		return
	}
	var entries []string
	adds := false
	for _, value := range s.Enum {
		name := prose.Clean(names[strings.Trim(value, `"`)])
		if _, isNumber := document.JSONNumber(strings.Trim(value, `"`)); isNumber && name != "" {
			entries = append(entries, value+" = "+name)
			adds = adds || !strings.Contains(s.Description, name) || !strings.Contains(s.Description, value)
		} else if value != "null" {
			entries = append(entries, value)
		}
	}
	list := Clip(strings.Join(entries, ", "), maxEnumNote)
	switch {
	case isFlags && strings.HasPrefix(s.Enum[0], `"`):
		m.notes = append(m.notes, "One or more of these, joined by commas: "+list+".")
		m.dropEnum(String)
	case isFlags:
		m.notes = append(m.notes, "A sum of these flags: "+list+".")
		m.boundFlags()
		m.dropEnum(Integer)
	case adds:
		m.notes = append(m.notes, list+".")
	}
}

func (m *merger) dropEnum(types Types) {
	s := m.s
	s.Nullable = s.Nullable || s.Types == 0 && slices.Contains(s.Enum, "null")
	if s.Types == 0 {
		s.Types = types
	}
	s.Enum = nil
	m.markLossy()
}

// boundFlags keeps a sum of flags within all of them together.
func (m *merger) boundFlags() {
	var all uint64
	for _, value := range m.s.Enum {
		flag, err := strconv.ParseUint(value, 10, 64)
		if err != nil && value != "null" {
			return
		}
		all |= flag
	}
	m.set("minimum", "0")
	m.set("maximum", strconv.FormatUint(all, 10))
}

// readEnumExtensions returns the names of an enum's values by their text, and whether the values are flags.
// Each generator of clients has its own extension for these.
func readEnumExtensions(owner document.Node) (names map[string]string, isFlags bool) {
	var listed, described document.Node
	for key, value := range owner.Members() {
		if !isEnumExtension(key) {
			continue
		}
		switch strings.ToLower(strings.ReplaceAll(key, "-", "")) {
		case "xenumvarnames", "xenumnames", "enumnames", "xspeakeasyenums", "xenumlabels", "xenumelements":
			listed = value
		case "xenumdescriptions", "xenumcomments":
			described = value
		case "xmsenum":
			isFlags = isFlags || value.Get("isFlags").True() || value.Get("flags").True()
			if value.Get("values").Given() {
				listed = value.Get("values")
			}
		case "xenumflags", "xflags", "xmsenumflags", "xenumisflags", "xenumbitmask":
			isFlags = isFlags || value.True() || value.Get("isFlags").True()
		}
	}
	if !listed.Given() {
		listed = described
	}
	if !listed.Given() {
		return nil, isFlags
	}
	return enumNames(owner.Get("enum"), listed), isFlags
}

func isEnumExtension(key string) bool { return strings.HasPrefix(key, "x-") || key == "enumNames" }

// enumNames reads names that are listed in the enum's order, or each with its value, or in a map by value.
func enumNames(enum, listed document.Node) map[string]string {
	names := map[string]string{}
	for value, name := range listed.Members() {
		names[value] = Prose(name)
	}
	values := slices.Collect(enum.Items())
	for i, item := range slices.Collect(listed.Items()) {
		if item.Kind() == document.Object {
			name := Prose(item.Get("name"))
			if name == "" {
				name = Prose(item.Get("description"))
			}
			names[item.Get("value").Text()] = name
		} else if i < len(values) {
			names[values[i].Text()] = Prose(item)
		}
	}
	return names
}
