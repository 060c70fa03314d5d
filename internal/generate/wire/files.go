package wire

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
)

// Part is a file, or one field of a multipart body.
type Part struct {
	Name, ContentType string
	// Filename is set for a file alone.
	Filename string
	Data     Content
}

// ItemsOrSelf returns a list's items, which are a field each in a form, or else the value alone.
func ItemsOrSelf(n document.Node) iter.Seq[document.Node] {
	if n.Kind() == document.Array {
		return n.Items()
	}
	return slices.Values([]document.Node{n})
}

// IsFile reports whether n has the shape of a file input.
func IsFile(n document.Node) bool { return n.Get("base64").Kind() == document.String }

// File reads {filename, contentType, base64}.
func File(name string, n document.Node) (Part, error) {
	part := Part{
		Name:        name,
		Filename:    cmp.Or(n.Get("filename").Text(), name, "file"),
		ContentType: n.Get("contentType").Text(),
	}
	var err error
	part.Data, err = fromBase64(n.Get("base64").Text())
	if err != nil {
		return part, InvalidInput(name, "its base64 is not valid: %v", err)
	}
	if part.ContentType != "" && !isMediaType(part.ContentType) {
		return part, InvalidInput(name, "its contentType is not a media type")
	}
	return part, nil
}

// TypeAmong returns the file's media type if one of the accepted types or ranges takes it, and "" if
// none does. The type that the call gives comes first, then the one that the file's name implies, then
// a listed one that its first bytes show.
func (p Part) TypeAmong(accepted []string) string {
	extension := strings.ToLower(path.Ext(p.Filename))
	for _, mediaType := range [...]string{p.ContentType, Essence(mime.TypeByExtension(extension))} {
		takes := func(pattern string) bool {
			matches, _ := path.Match(Essence(pattern), Essence(mediaType)) // A malformed range takes nothing.
			return matches
		}
		if slices.ContainsFunc(accepted, takes) {
			return mediaType
		}
	}
	// A description may spell a type its own way, as image/jpg.
	for _, mediaType := range accepted {
		_, subtype, _ := strings.Cut(Essence(mediaType), "/")
		if extension == "."+strings.TrimPrefix(subtype, "x-") && subtype != "*" {
			return strings.TrimSpace(mediaType)
		}
	}
	sniffed := Essence(http.DetectContentType(p.Data.head()))
	major, _, _ := strings.Cut(sniffed, "/")
	lists := func(mediaType string) bool { return Essence(mediaType) == sniffed || Essence(mediaType) == major+"/*" }
	if major != "text" && slices.ContainsFunc(accepted, lists) {
		return sniffed
	}
	return ""
}

func isMediaType(text string) bool {
	_, _, err := mime.ParseMediaType(text)
	return err == nil && !strings.ContainsAny(text, "\r\n")
}

// Size is about what the part takes in a multipart body.
func (p Part) Size() int {
	const framing = 128
	return framing + len(p.Name) + len(p.Filename) + len(p.ContentType) + p.Data.size()
}

func (p Part) shown() []byte {
	if p.Data.sum == nil {
		return p.Data.data
	}
	return fmt.Appendf(nil, "[%d bytes, sha256 %x]", p.Data.size(), p.Data.sum)
}

// SetFile makes a file the whole body.
func (r *Request) SetFile(mediaType string, file Part) {
	r.upload = []Content{file.Data}
	r.Shown = string(file.shown())
	r.label(mediaType)
}

// SetParts sets a multipart body. Its boundary is a hash of the content, so that
// the request which is shown is the one that is sent, and no part can hold it.
func (r *Request) SetParts(mediaType string, parts []Part) error {
	h := sha256.New()
	for _, p := range parts {
		if strings.ContainsAny(p.Name+p.Filename+p.ContentType, "\r\n\x00") {
			return InvalidInput(strings.Fields(p.Name + " body")[0], "a field's or file's name cannot hold a line break")
		}
		h.Write([]byte(p.Name + p.Filename))
		_, _ = io.Copy(h, p.Data.open()) // Neither side can fail.
	}
	boundary := fmt.Sprintf("%x", h.Sum(nil)[:16])
	body := writeParts(boundary, parts)
	if hasFiles := body.done != nil; hasFiles {
		r.upload = append(body.done, Plain(body.last))
		shown := slices.Clone(parts)
		for i, p := range parts {
			shown[i].Data = Plain(p.shown())
		}
		r.Shown = document.View(writeParts(boundary, shown).last)
	} else {
		r.Body = body.last
		r.Shown = document.View(r.Body)
	}
	kind, _, _ := strings.Cut(mediaType, ";")
	r.Header.Set("Content-Type", kind+"; boundary="+boundary)
	return nil
}

// writeParts ignores errors, since pieces have none and the boundary is hex.
func writeParts(boundary string, parts []Part) *pieces {
	body := &pieces{}
	w := multipart.NewWriter(body)
	_ = w.SetBoundary(boundary)
	for _, p := range parts {
		disposition := multipart.FileContentDisposition(p.Name, p.Filename)
		header := textproto.MIMEHeader{"Content-Disposition": {strings.TrimSuffix(disposition, `; filename=""`)}}
		if p.ContentType != "" {
			header.Set("Content-Type", p.ContentType)
		}
		_, _ = w.CreatePart(header)
		body.add(p.Data)
	}
	_ = w.Close()
	return body
}
