package cli

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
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

const (
	// maxUpload keeps a file, in base64, within what the workspace takes in one request.
	maxUpload = 32 << 20
	// maxJSON leaves room for such a file in --json.
	maxJSON = 48 << 20
)

func copyAtMost(to io.Writer, from io.Reader, limit int64) error {
	size, err := io.Copy(to, io.LimitReader(from, limit+1))
	if size > limit {
		return fmt.Errorf("it is past the limit of %s", api.Size(limit))
	}
	return err
}

func copyFile(to io.Writer, name string, limit int64) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	return copyAtMost(to, f, limit)
}

// sizeOfFile returns 0 where the size is not known. It is only a guide to how much room to make.
func sizeOfFile(name string) int {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return int(min(info.Size(), maxJSON))
}

// readObject reads --json: an object, @FILE or - for standard input.
func readObject(flag string, stdin io.Reader) (api.Object, error) {
	text, err := readJSONFlag(flag, stdin)
	if err != nil {
		return nil, usageError("--json: %w", err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		// This is what an unset shell variable gives, so it is not taken for an empty object.
		return nil, usageError("--json: it is empty")
	}
	object, err := api.ParseObject(text)
	if err != nil {
		return nil, usageError("--json: %w", err)
	}
	return object, nil
}

func readJSONFlag(flag string, stdin io.Reader) ([]byte, error) {
	var data bytes.Buffer
	var err error
	switch {
	case flag == "-" || flag == "@-":
		err = copyAtMost(&data, stdin, maxJSON)
	case strings.HasPrefix(flag, "@"):
		data.Grow(sizeOfFile(flag[1:]) + bytes.MinRead)
		err = copyFile(&data, flag[1:], maxJSON)
	default:
		data.WriteString(flag)
	}
	if err != nil || bytes.HasPrefix(data.Bytes(), []byte("{")) { // With no mark of an encoding, it needs no copy.
		return data.Bytes(), err
	}
	text, err := decodeText(data.Bytes())
	return []byte(text), err
}

// join adds the inputs that were given as flags to those in --json.
func (p *callParser) join(members api.Object) (json.RawMessage, error) {
	out := members.AppendJSON(make([]byte, 0, p.room(members)))
	out = out[:len(out)-len("}")]
	for _, in := range p.inputs {
		texts := p.given[in.Name]
		if len(texts) == 0 {
			continue
		}
		if members.Get(in.Name) != nil {
			return nil, usageError("%s is given both as a flag and in --json", in.Name)
		}
		if len(out) > len("{") {
			out = append(out, ',')
		}
		out = append(out, api.Quote(in.Name)...)
		out = append(out, ':')
		var err error
		out, err = p.appendValue(out, in, texts)
		if err != nil {
			return nil, usageError("%s: %w", in.Name, err)
		}
	}
	return append(out, '}'), nil
}

// room returns about the most bytes that the inputs take, so that no file has to be moved once it is among them.
func (p *callParser) room(members api.Object) int {
	const framing = 256
	size := framing
	for _, m := range members {
		size += framing + len(m.Value)
	}
	for _, in := range p.inputs {
		for _, text := range p.given[in.Name] {
			size += framing + 2*len(text)
			if name, isPath := strings.CutPrefix(text, "@"); isPath && in.File {
				size += base64.StdEncoding.EncodedLen(sizeOfFile(name))
			}
		}
	}
	return size
}

// appendValue appends the value that the texts of an input's flags stand for.
func (p *callParser) appendValue(out []byte, in toolspec.Input, texts []string) ([]byte, error) {
	listed := slices.Contains(in.Types, "array") || len(in.Types) == 0 && len(texts) > 1
	isText := func(text string) bool { return !strings.HasPrefix(text, "@") }
	switch {
	case !listed && len(texts) > 1:
		return nil, errors.New("is given twice, and is not a list")
	case !in.File || slices.ContainsFunc(texts, isText):
		value, err := p.value(in, texts, listed)
		return append(out, value...), err
	case !listed:
		return appendFile(out, texts[0][len("@"):])
	}
	separator := byte('[')
	for _, text := range texts {
		var err error
		if out, err = appendFile(append(out, separator), text[len("@"):]); err != nil {
			return nil, err
		}
		separator = ','
	}
	return append(out, ']'), nil
}

// value turns the texts of an input's flags into the first JSON value that fits its schema. If none
// fits, it returns the likeliest, so that the workspace can say what is wrong with that.
func (p *callParser) value(in toolspec.Input, texts []string, listed bool) (json.RawMessage, error) {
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
		value, err := appendFile(nil, name)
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

// appendFile appends a file as an input's value.
func appendFile(out []byte, name string) ([]byte, error) {
	out = fmt.Appendf(out, `{"filename":%s,`, api.Quote(filepath.Base(name)))
	if mediaType, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(name)), ";"); mediaType != "" {
		out = fmt.Appendf(out, `"contentType":%s,`, api.Quote(mediaType))
	}
	value := bytes.NewBuffer(append(out, `"base64":"`...))
	encoder := base64.NewEncoder(base64.StdEncoding, value)
	err := cmp.Or(copyFile(encoder, name, maxUpload), encoder.Close())
	return append(value.Bytes(), `"}`...), err
}
