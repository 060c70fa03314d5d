package output

import (
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/plaintext"
)

// Printable is [plaintext.Printable].
func Printable(text string) string { return plaintext.Printable(text) }

// OneLine is Printable for text that must not start lines of its own.
func OneLine(text string) string { return Printable(strings.Join(strings.Fields(text), " ")) }

// Clip is [plaintext.Clip].
func Clip(text string, most int) string { return plaintext.Clip(text, most) }

// Abridge is Clip that also gives the size of a text that it cuts, followed by unit.
func Abridge[Text string | []byte](text Text, most int, unit string) string {
	if len(text) <= most {
		return string(text)
	}
	return Clip(string(text[:most+1]), most) + " (" + strconv.Itoa(len(text)) + " " + unit + ")"
}
