package redact

import (
	"encoding/json"
	"strings"
)

const keyLabel = "PRIVATE KEY-----"

// PrivateKey returns the PEM text in a value that holds a private key, and "" for any other value. The value
// is PEM itself, or JSON with the PEM in private_key, as a Google service account's key file is.
func PrivateKey(value string) string {
	if !strings.Contains(value, keyLabel) {
		return ""
	}
	value = strings.TrimPrefix(value, "\ufeff")
	var file struct {
		PrivateKey string `json:"private_key"`
	}
	if json.Unmarshal([]byte(value), &file) == nil && file.PrivateKey != "" {
		return file.PrivateKey
	}
	return value
}

// shortestKeyLine keeps a key's last line, which may be a few characters, from matching by chance.
const shortestKeyLine = 16

// addKeyLines makes a needle of each line of a private key, so that it is found
// whatever ends its lines, and without the file that it came in.
func (r *Redactor) addKeyLines(value string) {
	inKey := false
	for line := range strings.Lines(strings.ReplaceAll(PrivateKey(value), `\n`, "\n")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "-----") {
			inKey = strings.HasPrefix(line, "-----BEGIN") && strings.HasSuffix(line, keyLabel)
		} else if inKey && len(line) >= shortestKeyLine {
			r.needles = append(r.needles, needle{text: line})
		}
	}
}
