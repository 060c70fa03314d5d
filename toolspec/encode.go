package toolspec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

var canonical = json.JoinOptions(
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
)

// batch is how many tools one core encodes at a time.
const batch = 32

// Hash returns the SHA-256, in hex, of the SHA-256 sums of each tool's JSON as
// [Set.WriteJSON] writes it. Summing each tool apart lets all cores help.
func Hash(tools []Tool) string {
	sums := make([]byte, len(tools)*sha256.Size)
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	parallel.Each(len(tools), func(i int) {
		line := buffers.Get().(*[]byte)
		*line, _ = tools[i].appendJSON((*line)[:0]) // A tool that cannot be encoded fails when the set is written.
		sum := sha256.Sum256(*line)
		copy(sums[i*sha256.Size:], sum[:])
		buffers.Put(line)
	})
	sum := sha256.Sum256(sums)
	return hex.EncodeToString(sum[:])
}

// WriteJSON writes the set with one tool or warning on each line, so that two
// sets compare well as text. The same set always gives the same bytes.
func (s *Set) WriteJSON(w io.Writer) error {
	head := *s
	head.Tools = nil
	head.Warnings = nil
	text, err := json.Marshal(&head, canonical)
	if err != nil {
		return err
	}
	text = bytes.TrimSuffix(text, []byte(`"tools":[],"warnings":[]}`))
	text = append(text, "\n\"tools\":["...)
	if _, err := w.Write(text); err != nil {
		return err
	}
	batches := (len(s.Tools) + batch - 1) / batch
	if err := parallel.Write(w, batches, s.appendBatch); err != nil {
		return err
	}
	tail := []byte("\n],\n\"warnings\":[")
	for i := range s.Warnings {
		text, err = json.Marshal(&s.Warnings[i], canonical)
		if err != nil {
			return err
		}
		tail = append(appendLineBreak(tail, i), text...)
	}
	_, err = w.Write(append(tail, "\n]}\n"...))
	return err
}

// appendBatch appends the lines of the nth batch of tools.
func (s *Set) appendBatch(out []byte, n int) ([]byte, error) {
	end := min((n+1)*batch, len(s.Tools))
	for i := n * batch; i < end; i++ {
		var err error
		out, err = s.Tools[i].appendJSON(appendLineBreak(out, i))
		if err != nil {
			return out, err
		}
	}
	return out, nil
}

// appendLineBreak starts the line of a list's item i.
func appendLineBreak(dst []byte, i int) []byte {
	if i > 0 {
		dst = append(dst, ',')
	}
	return append(dst, '\n')
}

// ParseSet reads a set that was saved as JSON.
func ParseSet(data []byte) (*Set, error) {
	s := Set{cache: &cache{}}
	err := json.Unmarshal(data, &s)
	switch {
	case s.FormatVersion > formatVersion:
		return nil, fmt.Errorf(
			"this tool set has format version %d, and this release reads up to %d; upgrade Spotlight",
			s.FormatVersion, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("not a valid tool set: %w", err)
	case s.FormatVersion < 1 || s.Integration == "":
		return nil, errors.New(`not a tool set: it needs "formatVersion" and "integration"`)
	case s.TLS.holdsPrivateKey():
		return nil, errors.New("not a valid tool set: its tls holds a private key, which belongs in a secret")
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
	// Neither list may be nil, which other encoders would write as null.
	s.Tools = append([]Tool{}, s.Tools...)
	s.Warnings = append([]Warning{}, s.Warnings...)
	if !slices.ContainsFunc(s.Tools, func(t Tool) bool { return len(t.Overlaps) > 0 }) {
		s.FindOverlaps() // The set may have been saved by a release that did not find them.
	}
	return &s, nil
}

// normalize checks a tool that was read, and undoes what a formatter did to its schema.
func (t *Tool) normalize() error {
	schema := jsontext.Value(t.InputSchema)
	method, _ := t.Route()
	switch {
	case t.Name == "":
		return errors.New("has no name")
	case schema.Kind() != '{':
		return errors.New("has no inputSchema")
	case method == "":
		return errors.New("does not say what a call does")
	case t.Approval != nil && t.Approval.Because == "":
		return errors.New("waits without a reason")
	}
	err := (*jsontext.Value)(&t.InputSchema).Compact()
	if t.Approval.Conditional() {
		err = errors.Join(err, (*jsontext.Value)(&t.Approval.Unless).Compact())
	}
	if t.HTTP != nil && t.HTTP.Body != nil && t.HTTP.Body.Rule != nil {
		err = errors.Join(err, (*jsontext.Value)(&t.HTTP.Body.Rule).Compact())
	}
	return err
}
