package document

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// Limits bound what Parse takes.
type Limits struct {
	Bytes int64 // of the text, with YAML aliases expanded
	Depth int
}

// DefaultDepth is several times the nesting of the deepest real descriptions.
const DefaultDepth = 500

// MaxBytes is the most that a cell's offset can address.
const MaxBytes = math.MaxUint32 / 2

// TooLarge returns the error for input past the size limit.
func (l Limits) TooLarge() error {
	return fmt.Errorf("%w: larger than the size limit of %s", ErrLimit, ByteSize(l.Bytes))
}

func (l Limits) tooDeep() error {
	return fmt.Errorf("%w: nested deeper than the nesting limit of %d", ErrLimit, l.Depth)
}

// ByteSize puts a limit into words.
func ByteSize(n int64) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}

// Text returns a file's bytes as text: UTF-8, or UTF-16 after a byte order
// mark. The result may share data's memory, so data must not change again.
func Text(name string, data []byte) (string, error) {
	// The decoder copies its input, which costs a tenth of a large run. No mark starts with ASCII.
	if len(data) > 0 && data[0] >= utf8.RuneSelf {
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err != nil {
			return "", &Error{File: name, Err: err}
		}
	}
	text := View(data)
	if validUTF8(text) {
		return text, nil
	}
	line := 1
	for l := range strings.Lines(text) {
		if !utf8.ValidString(l) {
			break
		}
		line++
	}
	err := errors.New("this is not UTF-8 text; unpack the file if it is compressed, or save it as UTF-8")
	return "", &Error{File: name, Line: line, Err: err}
}

// validUTF8 checks a large text on two cores.
func validUTF8(text string) bool {
	if len(text) < aheadFrom {
		return utf8.ValidString(text)
	}
	middle := len(text) / 2
	for end := middle + utf8.UTFMax; middle < end && !utf8.RuneStart(text[middle]); {
		middle++
	}
	var second bool
	var group parallel.Group
	group.Go(func() { second = utf8.ValidString(text[middle:]) })
	first := utf8.ValidString(text[:middle])
	group.Wait()
	return first && second
}

// Parse reads JSON or YAML. The name is for errors, and base is what the
// document's references resolve against.
func Parse(ctx context.Context, name string, base *url.URL, text string, limits Limits) (*Document, error) {
	if int64(len(text)) > limits.Bytes {
		return nil, &Error{File: name, Err: limits.TooLarge()}
	}
	if err := CheckNotMarkup(name, text); err != nil {
		return nil, err
	}
	if start := strings.TrimSpace(text); start[0] == '{' || start[0] == '[' || hasComment(name, start) {
		d := &Document{Name: name, URL: base}
		err := d.parseJSON(ctx, text, limits)
		if err == nil {
			return d, nil
		}
		// YAML takes much broken JSON and reads it as something else, so it gets
		// a turn only where the author plainly wrote YAML's flow style.
		ext := strings.ToLower(path.Ext(name))
		quotesFirstKey := strings.HasPrefix(strings.TrimSpace(start[1:]), `"`)
		meantJSON := ext == ".json" || quotesFirstKey && ext != ".yaml" && ext != ".yml"
		if meantJSON || errors.Is(err, ErrLimit) {
			return nil, err
		}
	}
	d := &Document{Name: name, URL: base}
	if err := d.parseYAML(ctx, text, limits); err != nil {
		return nil, err
	}
	return d, nil
}

// hasComment reports a JSON file that starts with a comment, which YAML would take for text.
func hasComment(name, start string) bool {
	isJSON := strings.EqualFold(path.Ext(name), ".json")
	return isJSON && (strings.HasPrefix(start, "//") || strings.HasPrefix(start, "/*"))
}

// CheckNotMarkup refuses what a wrong URL most often gives: nothing, a web page or Markdown.
func CheckNotMarkup(name, text string) error {
	start := strings.TrimSpace(text)
	switch {
	case start == "":
		return &Error{File: name, Err: errors.New("it is empty")}
	case start[0] == '<' && !strings.HasPrefix(start, "<<"):
		err := errors.New("this is an HTML or XML page, not a description; " +
			"use the address of the raw file that the page shows")
		return &Error{File: name, Line: 1, Err: err}
	case strings.HasPrefix(start, "```"):
		err := errors.New("this is a Markdown code block; remove the lines of backticks around it")
		return &Error{File: name, Line: 1, Err: err}
	}
	return nil
}

// View returns b as a string without a copy. No one may change b afterwards.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// BytesOf is the reverse of View, for readers that only read.
func BytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
