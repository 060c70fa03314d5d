package api

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/internal/render/output"
)

const (
	// Many words are also base64. Without padding, a value must be this long to be taken for text in base64.
	shortestEncodedText = 8
	// An id or a hash is also base64. A value must be this long to be taken for binary data.
	shortestEncodedData = 256
	// longestPath keeps the paths of a list's items from growing faster than the inputs.
	longestPath = 256
)

// ContentsOf finds the files among inputs, and the values that are base64 or a data URL, at any depth.
// It goes by the values alone, since few descriptions say that an input takes base64.
func ContentsOf(inputs json.RawMessage) []Content {
	f := contentFinder{from: jsontext.NewDecoder(bytes.NewBuffer(inputs))}
	if f.value("") != nil {
		return nil // a call that was refused may have had anything for inputs
	}
	return f.found
}

type contentFinder struct {
	from  *jsontext.Decoder
	found []Content
}

func childPath(path, key string) string {
	return output.Clip(string(jsontext.Pointer(path).AppendToken(key)), longestPath)
}

func (f *contentFinder) value(path string) error {
	token, err := f.from.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '{':
		return f.members(path)
	case '[':
		return f.items(path)
	case '"':
		f.text(path, token.String())
	}
	return nil
}

func (f *contentFinder) items(path string) error {
	for i := 0; f.from.PeekKind() != ']'; i++ {
		if err := f.value(childPath(path, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	_, err := f.from.ReadToken()
	return err
}

// members reads the rest of an object, which is a file if it has the member base64.
func (f *contentFinder) members(path string) error {
	file := Content{Path: path}
	var encoded string
	parts := map[string]*string{"base64": &encoded, "filename": &file.Filename, "contentType": &file.ContentType}
	for f.from.PeekKind() != '}' {
		key, err := f.from.ReadToken()
		if err != nil {
			return err
		}
		name := key.String()
		if parts[name] == nil || f.from.PeekKind() != '"' {
			if err := f.value(childPath(path, name)); err != nil {
				return err
			}
			continue
		}
		token, err := f.from.ReadToken()
		if err != nil {
			return err
		}
		*parts[name] = token.String()
	}
	if path == "" { // these are inputs of their own
		file.Path = "/base64"
	}
	var decoded bool
	file.Data, decoded = decodeMasked(strings.ReplaceAll(encoded, " ", ""))
	if decoded && len(file.Data) > 0 {
		f.found = append(f.found, file)
	}
	_, err := f.from.ReadToken()
	return err
}

// text notes a string that is a data URL, or that decodes and is unlikely to do so by chance.
func (f *contentFinder) text(path, text string) {
	content := Content{Path: path}
	head, rest, hasHead := strings.Cut(text, ";base64,")
	mediaType, isURL := strings.CutPrefix(head, "data:")
	declared := hasHead && isURL
	if declared {
		content.ContentType = output.Clip(mediaType, longestPath)
		text = rest
	}
	text = strings.TrimSpace(text)
	if !declared && len(text) < shortestEncodedText && !strings.HasSuffix(text, "=") {
		return
	}
	var decoded bool
	content.Data, decoded = decodeMasked(text)
	if !decoded || len(bytes.ReplaceAll(content.Data, []byte(redact.Mask), nil)) == 0 {
		return
	}
	_, isText := content.Text()
	isData := len(text) >= shortestEncodedData &&
		strings.ContainsFunc(text, unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
	if declared || isText || isData {
		f.found = append(f.found, content)
	}
}

// decodeMasked decodes base64 in either alphabet, in which a mask may stand for the part that spelled a secret.
func decodeMasked(encoded string) (data []byte, ok bool) {
	encoded = strings.ReplaceAll(strings.ReplaceAll(encoded, "-", "+"), "_", "/")
	pieces := strings.Split(encoded, redact.Mask)
	for i, piece := range pieces {
		shifts := 1
		if i > 0 {
			shifts = 3
			data = append(data, redact.Mask...)
		}
		decoded, ok := decodePiece(piece, shifts, i < len(pieces)-1)
		if !ok {
			return nil, false
		}
		data = append(data, decoded...)
	}
	return data, true
}

// decodePiece decodes base64 that lies between masks. A mask before it took an unknown part of its first group of four
// characters, so it tries that many shifts, and keeps the one that is most like text. The bytes that a piece shares
// with a secret are left out.
func decodePiece(piece string, shifts int, beforeMask bool) (best []byte, ok bool) {
	piece = strings.ReplaceAll(strings.ReplaceAll(piece, "\r", ""), "\n", "")
	digits := strings.TrimRight(piece, "=")
	for shift := range shifts {
		shifted := strings.Repeat("A", shift) + digits
		if shifts > 1 && digits != piece && (shift+len(piece))%4 != 0 { // the padding tells the shift
			continue
		}
		if beforeMask && len(shifted)%4 == 1 {
			shifted = shifted[:len(shifted)-1]
		}
		data, err := base64.RawStdEncoding.DecodeString(shifted)
		if err != nil {
			continue
		}
		data = data[min(shift, len(data)):]
		if !ok || oddBytes(data) < oddBytes(best) {
			best = data
			ok = true
		}
	}
	return best, ok
}
