package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// terminalIn returns standard input if a person types there, and otherwise nil.
func terminalIn(env Env) *os.File {
	if f, ok := env.In.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return nil
}

// readHidden asks for a value, or reads all of standard input. It drops one final line break. what names the value.
func readHidden(env Env, what string) (string, error) {
	var data []byte
	var err error
	if tty := terminalIn(env); tty != nil {
		data, err = prompt(tty, env.Err)
	} else {
		data, err = io.ReadAll(io.LimitReader(env.In, 4*api.MaxSecret)) // enough for the workspace to refuse
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", what, err)
	}
	value, err := decodeText(data)
	if err != nil || !utf8.ValidString(value) {
		return "", usageError("%s is not text", what)
	}
	if line, ended := strings.CutSuffix(value, "\n"); ended {
		value = strings.TrimSuffix(line, "\r")
	}
	return value, nil
}

// prompt reads a value without showing it. In raw mode Ctrl-C is only a key, so the terminal is always put back.
func prompt(tty *os.File, out io.Writer) ([]byte, error) {
	before, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(int(tty.Fd()), before) }() // nothing more can be done
	console := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{Reader: tty, Writer: out}, "")
	value, err := console.ReadPassword("Value (not shown): ")
	// The rest of a pasted key must be read too, or the shell would get it.
	for err == nil && isStartOfKey(value) && len(value) <= api.MaxSecret {
		var line string
		line, err = console.ReadPassword("")
		if line != "" { // A pasted CRLF may end a line twice.
			value += "\n" + line
		}
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("none was given")
	}
	return []byte(value), err
}

// isStartOfKey reports whether text is the first lines of a PEM private key or of a JSON key file.
func isStartOfKey(text string) bool {
	text = strings.TrimSpace(text)
	if text == "{" || strings.HasPrefix(text, "{\n") {
		return !json.Valid([]byte(text))
	}
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	ended := strings.HasPrefix(lastLine, "-----END") && strings.HasSuffix(lastLine, "PRIVATE KEY-----")
	return strings.HasPrefix(text, "-----BEGIN") && !ended
}
