package toolspec

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

var canonical = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Hash returns the SHA-256, in hex, of the SHA-256 sums of each tool's JSON as
// [Set.WriteJSON] writes it. Summing each tool apart lets all cores help.
func Hash(tools []Tool) string {
	sums := make([]byte, len(tools)*sha256.Size)
	parallel.Each(len(tools), func(i int) {
		h := sha256.New()
		_ = json.MarshalWrite(h, &tools[i], canonical) // a tool that cannot be encoded fails when the set is written
		h.Sum(sums[i*sha256.Size:][:0])
	})
	sum := sha256.Sum256(sums)
	return hex.EncodeToString(sum[:])
}

// WriteJSON writes the set with one tool or warning on each line, so that two
// sets compare well as text. The same set always gives the same bytes.
func (s *Set) WriteJSON(w io.Writer) error {
	head := *s
	head.Tools, head.Warnings = nil, nil
	text, err := json.Marshal(&head, canonical)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10) // it keeps its first error for Flush
	_, _ = out.Write(bytes.TrimSuffix(text, []byte(`"tools":[],"warnings":[]}`)))
	_, _ = out.WriteString("\n\"tools\":[")
	err = writeLines(out, s.Tools)
	_, _ = out.WriteString("],\n\"warnings\":[")
	err = errors.Join(err, writeLines(out, s.Warnings))
	_, _ = out.WriteString("]}\n")
	return errors.Join(err, out.Flush())
}

func writeLines[T Tool | Warning](out *bufio.Writer, list []T) error {
	for i := range list {
		_ = out.WriteByte('\n')
		if err := json.MarshalWrite(out, &list[i], canonical); err != nil {
			return err
		}
		if i+1 < len(list) {
			_ = out.WriteByte(',')
		} else {
			_ = out.WriteByte('\n')
		}
	}
	return nil
}

// ParseSet reads a set that was saved as JSON.
func ParseSet(data []byte) (*Set, error) {
	var s Set
	err := json.Unmarshal(data, &s)
	switch {
	case s.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("this tool set has format version %d, and this release reads up to %d; upgrade Spotlight", s.FormatVersion, FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("not a valid tool set: %w", err)
	case s.FormatVersion < 1 || s.Integration == "":
		return nil, errors.New(`not a tool set: it needs "formatVersion" and "integration"`)
	}
	slices.SortStableFunc(s.Tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	for i := range s.Tools {
		t := &s.Tools[i]
		if err := t.normalize(); err != nil {
			return nil, fmt.Errorf("not a valid tool set: tool %q %w", t.Name, err)
		}
		if i > 0 && s.Tools[i-1].Name == t.Name {
			return nil, fmt.Errorf("not a valid tool set: two tools are named %q", t.Name)
		}
	}
	s.Tools, s.Warnings = append([]Tool{}, s.Tools...), append([]Warning{}, s.Warnings...)
	return &s, nil
}

// normalize checks a tool that was read, and undoes what a formatter did to its schema.
func (t *Tool) normalize() error {
	schema := jsontext.Value(t.InputSchema)
	switch method, _ := t.Route(); {
	case t.Name == "":
		return errors.New("has no name")
	case schema.Kind() != '{':
		return errors.New("has no inputSchema")
	case method == "":
		return errors.New("does not say what a call does")
	case t.Approval != nil && t.Approval.Because == "":
		return errors.New("waits without a reason")
	}
	err := schema.Compact()
	t.InputSchema = []byte(schema)
	return err
}
