package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/render/review"
)

// count writes a number with its noun: "1 tool", "1,234 tools".
func count(n int, one, many string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n == 1 {
		return digits + " " + one
	}
	return digits + " " + many
}

func joinAnd(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string, most int) string {
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return joinAnd(names)
}

// clip shortens text to fit a screen, so it counts characters and not bytes.
func clip(text string, most int) string {
	if columns(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most-1, text)
}

// visibleLine puts text on one line and spells out hidden characters, so that a change in those alone can be seen.
func visibleLine(text string) string {
	// Only ordinary white space is collapsed. Any other kind is spelled out.
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) })
	return review.Visible(output.Printable(strings.Join(words, " ")))
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }
