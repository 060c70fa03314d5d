package redact

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// RewriteFiles changes the files in the content of an MCP result, which are in base64. A secret that is masked
// in the file's own bytes leaves the base64 readable, and is found in any spelling. It returns result itself if
// nothing changes.
func RewriteFiles(result []byte, change func([]byte) []byte) []byte {
	var out []byte
	copied := 0
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	dec := jsontext.NewDecoder(bytes.NewBuffer(result), lenient...)
	for {
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		if token.Kind() != '"' || !namesFile(dec) || dec.PeekKind() != '"' {
			continue
		}
		written, err := dec.ReadValue()
		if err != nil {
			break
		}
		text, _ := jsontext.AppendUnquote(nil, written) // What is not UTF-8 is not base64 either.
		file, err := DecodeBase64(string(text))
		if err != nil {
			continue
		}
		if changed := change(file); !bytes.Equal(changed, file) {
			end := int(dec.InputOffset())
			out = append(out, result[copied:end-len(written)+len(`"`)]...)
			out = base64.StdEncoding.AppendEncode(out, changed)
			copied = end - len(`"`)
		}
	}
	if out == nil {
		return result
	}
	return append(out, result[copied:]...)
}

// namesFile reports whether the decoder has just read the key of a block's data, or of its resource's blob.
func namesFile(dec *jsontext.Decoder) bool {
	const blockDepth, resourceDepth = 3, 4
	depth := dec.StackDepth()
	if depth != blockDepth && depth != resourceDepth {
		return false
	}
	kind, tokens := dec.StackIndex(depth)
	if kind != '{' || tokens%2 == 0 {
		return false
	}
	at := string(dec.StackPointer())
	isFile := strings.HasSuffix(at, "/data") || strings.HasSuffix(at, "/resource/blob")
	return isFile && strings.HasPrefix(at, "/content/")
}

// DecodeBase64 reads a file of an MCP result. Some servers break its lines, or leave out its padding.
func DecodeBase64(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}
