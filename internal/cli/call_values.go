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
	text, err := readJSONFlag(flag, stdin)
	if err != nil {
		return nil, usageError("--json: %w", err)
	}
	if strings.TrimSpace(text) == "" {
		// This is what an unset shell variable gives, so it is not taken for an empty object.
		return nil, usageError("--json: it is empty")
	}
	object, err := api.ParseObject([]byte(text))
	if err != nil {
		return nil, usageError("--json: %w", err)
	}
	return object, nil
}

func readJSONFlag(flag string, stdin io.Reader) (string, error) {
	data := []byte(flag)
	var err error
	switch {
	case flag == "-" || flag == "@-":
		data, err = readAtMost(stdin)
	case strings.HasPrefix(flag, "@"):
		data, err = readUpload(flag[1:])
	}
	if err != nil {
		return "", err
	}
	return decodeText(data)
}

// join adds the inputs that were given as flags to those in --json.
func (p *callParser) join(members api.Object) (json.RawMessage, error) {
	for _, in := range p.inputs {
		texts := p.given[in.Name]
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

// value turns the texts of an input's flags into the first JSON value that fits its schema. If none
// fits, it returns the likeliest, so that the workspace can say what is wrong with that.
func (p *callParser) value(in toolspec.Input, texts []string) (json.RawMessage, error) {
	listed := slices.Contains(in.Types, "array") || len(in.Types) == 0 && len(texts) > 1
	if !listed && len(texts) > 1 {
		return nil, errors.New("is given twice, and is not a list")
	}
	var candidates []json.RawMessage
	if listed {
		var first, last [][]byte
		for _, text := range texts {
			ways, err := candidateValues(text, in.ItemTypes, in.File)
			if err != nil {
				return nil, err
			}
			first = append(first, ways[0])
			last = append(last, ways[len(ways)-1])
		}
		candidates = []json.RawMessage{list(first), list(last)}
	}
	if len(texts) == 1 && (!listed || !in.File) {
		ways, err := candidateValues(texts[0], in.Types, in.File)
		if err != nil {
			return nil, err
		}
		// Where one value or a list will do, one flag gives one value.
		if takesMoreThan(in.Types, "array") {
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
		inputs := api.Object{{Name: name, Value: candidate}}
		invalid, ok := errors.AsType[*toolspec.InputError](checker.Check(inputs.JSON()))
		if !ok || !slices.ContainsFunc(invalid.Problems, concerns) {
			return candidate
		}
	}
	return candidates[0]
}

// candidateValues returns the values that text can stand for among types, the likeliest first. There is at least one.
func candidateValues(text string, types []string, file bool) ([]json.RawMessage, error) {
	if name, isPath := strings.CutPrefix(text, "@"); isPath && file {
		value, err := fileValue(name)
		return []json.RawMessage{value}, err
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("is not UTF-8")
	}
	takes := func(name string) bool { return len(types) == 0 || slices.Contains(types, name) }
	quoted := api.Quote(text)
	literal := json.RawMessage(text)
	kind := literalKind(text)
	switch {
	case file && kind != "object" && kind != "null" && !takes("string"):
		return nil, errors.New("is a file, which is given as @PATH")
	case kind == "" || !takes(kind) && (kind != "number" || !takes("integer")):
		return []json.RawMessage{quoted}, nil
	case !takes("string"):
		return []json.RawMessage{literal}, nil
	case len(types) > 0 && (kind == "number" || kind == "null"):
		// Where a string is allowed, digits are safest as one.
		return []json.RawMessage{quoted, literal}, nil
	}
	return []json.RawMessage{literal, quoted}, nil
}

// literalKind returns the JSON type of text, or "" if text is a JSON string or is not JSON.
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
	encoded := base64.StdEncoding.EncodeToString(data)
	file = append(file, api.Member{Name: "base64", Value: api.Quote(encoded)})
	return file.JSON(), nil
}
