package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Content is bytes to send. A file's stay in base64, within the inputs that gave
// them, and are decoded as they are read, so an upload is in memory only once.
type Content struct {
	data []byte
	// sum is the hash of a file's bytes. It is nil unless data is base64.
	sum []byte
}

// Plain returns content that is sent as it is.
func Plain(data []byte) Content { return Content{data: data} }

// otherBase64 undoes the ways in which models and libraries differ from the standard alphabet.
var otherBase64 = strings.NewReplacer("-", "+", "_", "/", " ", "", "\r", "", "\n", "")

// fromBase64 checks a file's text.
func fromBase64(text string) (Content, error) {
	text = strings.TrimRight(text, "=\r\n ")
	if !strings.Contains(text, "\n") && !strings.Contains(text, "\r") {
		if content, err := fromStandardBase64(text); err == nil {
			return content, nil
		}
	}
	return fromStandardBase64(otherBase64.Replace(text)) // Only now is the text worth copying.
}

func fromStandardBase64(text string) (Content, error) {
	sum := sha256.New()
	if _, err := (&decoder{text: document.BytesOf(text)}).WriteTo(sum); err != nil {
		return Content{}, err
	}
	return Content{data: document.BytesOf(text), sum: sum.Sum(nil)}, nil
}

func (c Content) size() int {
	if c.sum == nil {
		return len(c.data)
	}
	return base64.RawStdEncoding.DecodedLen(len(c.data))
}

// open returns a reader that never fails.
func (c Content) open() io.Reader {
	if c.sum == nil {
		return bytes.NewReader(c.data)
	}
	return &decoder{text: c.data}
}

// head returns as many of the first bytes as can show a file's type.
func (c Content) head() []byte {
	head, _ := io.ReadAll(io.LimitReader(c.open(), 512))
	return head
}

// A decoder reads base64 that has no padding and no line breaks. The standard
// library's looks for those byte by byte, and decodes a kilobyte at a time.
type decoder struct {
	text   []byte
	offset int
	// unread is the end of buffer.
	buffer, unread []byte
}

// decoderStep is how much text is decoded at a time. It is a whole number of groups of four.
const decoderStep = 32 << 10

func (d *decoder) fill() error {
	if len(d.unread) > 0 {
		return nil
	}
	if d.offset == len(d.text) {
		return io.EOF
	}
	end := min(d.offset+decoderStep, len(d.text))
	var err error
	d.buffer, err = base64.RawStdEncoding.AppendDecode(d.buffer[:0], d.text[d.offset:end])
	if at, corrupt := errors.AsType[base64.CorruptInputError](err); corrupt {
		return at + base64.CorruptInputError(d.offset)
	}
	d.offset = end
	d.unread = d.buffer
	return nil
}

func (d *decoder) Read(p []byte) (int, error) {
	if err := d.fill(); err != nil {
		return 0, err
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

// WriteTo spares [io.Copy] a buffer of its own for each file.
func (d *decoder) WriteTo(w io.Writer) (written int64, err error) {
	for len(d.unread) > 0 || d.offset < len(d.text) {
		if err := d.fill(); err != nil {
			return written, err
		}
		n, err := w.Write(d.unread)
		written += int64(n)
		d.unread = d.unread[n:]
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// pieces is a body that is being written. It refers to each file, and copies all else.
type pieces struct {
	done []Content
	last []byte
}

func (p *pieces) Write(data []byte) (int, error) {
	p.last = append(p.last, data...)
	return len(data), nil
}

func (p *pieces) add(c Content) {
	if c.sum == nil {
		p.last = append(p.last, c.data...)
		return
	}
	p.done = append(p.done, Plain(p.last), c)
	p.last = nil
}

// Size returns the length of the request's body.
func (r *Request) Size() int {
	size := len(r.Body)
	for _, c := range r.upload {
		size += c.size()
	}
	return size
}

// Open returns a reader of the request's body.
func (r *Request) Open() io.Reader {
	if r.upload == nil {
		return bytes.NewReader(r.Body)
	}
	readers := make([]io.Reader, len(r.upload))
	for i, c := range r.upload {
		readers[i] = c.open()
	}
	return io.MultiReader(readers...)
}
