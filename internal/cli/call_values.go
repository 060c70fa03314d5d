package cli

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// maxUpload keeps a file, in base64, within what the workspace takes in one request.
const maxUpload = 32 << 20

func readAtMost(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxUpload+1))
	if len(data) > maxUpload {
		return nil, errors.New("it is past the limit of 32 MiB")
	}
	return data, err
}

func readUpload(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	return readAtMost(f)
}

// readObject reads --json: an object, @FILE or - for standard input.
func readObject(flag string, stdin io.Reader) (api.Object, error) {
	data, err := []byte(flag), error(nil)
	if name, fromFile := strings.CutPrefix(flag, "@"); flag == "-" || flag == "@-" {
		data, err = readAtMost(stdin)
	} else if fromFile {
		data, err = readUpload(name)
	}
	var text string
	if err == nil {
		text, err = decodeText(data)
	}
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("it is empty") // as an unset variable is
	}
	var object api.Object
	if err == nil {
		object, err = api.ParseObject([]byte(text))
	}
	if err != nil {
		return nil, usageError("--json: %w", err)
	}
	return object, nil
}

// join adds the inputs that were given as flags to those in --json.
func (p *callParser) join(members api.Object, given map[string][]string) (json.RawMessage, error) {
	for _, in := range p.inputs {
		texts := given[in.Name]
		if len(texts) == 0 {
			continue
		}
		if members.Get(in.Name) != nil {
			return nil, usageError("%s is given both as a flag and in --json", in.Name)
		}
		value, err := p.value(in, texts)
		if err != nil {
			return nil, usageError("%s: %w", in.Name, err)
		}
		members = append(members, api.Member{Name: in.Name, Value: value})
	}
	return members.JSON(), nil
}

// value returns the first reading of a flag's texts that fits its input, or
// else the likeliest, for the workspace to say what is wrong with.
func (p *callParser) value(in toolspec.Input, texts []string) (json.RawMessage, error) {
	listed := slices.Contains(in.Types, "array") || len(in.Types) == 0 && len(texts) > 1
	if !listed && len(texts) > 1 {
		return nil, errors.New("is given twice, and is not a list")
	}
	var candidates []json.RawMessage
	if listed {
		var first, last [][]byte
		for _, text := range texts {
			ways, err := readings(text, in.ItemTypes, in.File)
			if err != nil {
				return nil, err
			}
			first, last = append(first, ways[0]), append(last, ways[len(ways)-1])
		}
		candidates = []json.RawMessage{list(first), list(last)}
	}
	if len(texts) == 1 && (!listed || !in.File) {
		ways, err := readings(texts[0], in.Types, in.File)
		if err != nil {
			return nil, err
		}
		// Where one value or a list will do, one flag gives one value.
		if slices.ContainsFunc(in.Types, func(name string) bool { return name != "array" && name != "null" }) {
			candidates = append(ways, candidates...)
		} else {
			candidates = append(candidates, ways...)
		}
	}
	return p.firstThatFits(in.Name, candidates), nil
}

func list(items [][]byte) json.RawMessage {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

func (p *callParser) firstThatFits(name string, candidates []json.RawMessage) json.RawMessage {
	if len(candidates) == 1 {
		return candidates[0]
	}
	checker, err := toolspec.NewChecker(p.tool.InputSchema)
	if err != nil {
		return candidates[0]
	}
	concerns := func(p diagnostic.Diagnostic) bool { return len(p.Path) > 0 && p.Path[0] == name }
	for _, candidate := range candidates {
		misfit, ok := errors.AsType[*toolspec.InputError](checker.Check(api.Object{{Name: name, Value: candidate}}.JSON()))
		if !ok || !slices.ContainsFunc(misfit.Problems, concerns) {
			return candidate
		}
	}
	return candidates[0]
}

// readings returns the values that text can stand for among types, the likeliest first. There is at least one.
func readings(text string, types []string, file bool) ([]json.RawMessage, error) {
	if name, isPath := strings.CutPrefix(text, "@"); isPath && file {
		value, err := fileValue(name)
		return []json.RawMessage{value}, err
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("is not UTF-8")
	}
	takes := func(name string) bool { return len(types) == 0 || slices.Contains(types, name) }
	quoted, literal := api.Quote(text), json.RawMessage(text)
	kind := literalKind(text)
	switch {
	case file && kind != "object" && kind != "null" && !takes("string"):
		return nil, errors.New("is a file, which is given as @PATH")
	case kind == "" || !takes(kind) && (kind != "number" || !takes("integer")):
		return []json.RawMessage{quoted}, nil
	case !takes("string"):
		return []json.RawMessage{literal}, nil
	case len(types) > 0 && (kind == "number" || kind == "null"): // digits are safest as text, where that will do
		return []json.RawMessage{quoted, literal}, nil
	}
	return []json.RawMessage{literal, quoted}, nil
}

// literalKind returns the type of text that is JSON as it stands, unless that is a string.
func literalKind(text string) string {
	if !json.Valid([]byte(text)) {
		return ""
	}
	switch strings.TrimSpace(text)[0] {
	case '"':
		return ""
	case '{':
		return "object"
	case '[':
		return "array"
	case 'n':
		return "null"
	case 't', 'f':
		return "boolean"
	}
	return "number"
}

func fileValue(name string) (json.RawMessage, error) {
	data, err := readUpload(name)
	if err != nil {
		return nil, err
	}
	file := api.Object{{Name: "filename", Value: api.Quote(filepath.Base(name))}}
	if mediaType, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(name)), ";"); mediaType != "" {
		file = append(file, api.Member{Name: "contentType", Value: api.Quote(mediaType)})
	}
	return append(file, api.Member{Name: "base64", Value: api.Quote(base64.StdEncoding.EncodeToString(data))}).JSON(), nil
}
