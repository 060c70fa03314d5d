package web

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const (
	// longestText is how much of one decoded text a call's own page shows.
	longestText = 1 << 20
	// contentOverhead is about what a content's heading takes on the page.
	contentOverhead = 400
	longestFilename = 100
)

// A content is a file or a value in base64, as a card shows it.
type content struct {
	api.Content
	// Shown is its text, unless it is Binary. Cut says that this is only the start.
	Shown       string
	Binary, Cut bool
	// Link is where it can be downloaded, if it can.
	Link string
}

func newContent(decoded api.Content) *content {
	text, isText := decoded.Text()
	c := &content{Content: decoded, Shown: text, Binary: !isText}
	c.Filename = output.Clip(c.Filename, longestFilename)
	c.ContentType = output.Clip(c.ContentType, longestFilename)
	c.clip(longestText)
	return c
}

func (c *content) clip(most int) {
	c.Cut = c.Cut || len(c.Shown) > most
	c.Shown = output.Clip(c.Shown, most)
}

// Bulk is the size of the content, for people.
func (c *content) Bulk() string { return bulk(len(c.Data)) }

// contentsOf returns what a call's inputs hold in base64.
func (v visit) contentsOf(call *api.Call) ([]*content, error) {
	decoded, err := v.client.Contents(v.Context(), call.ID)
	contents := make([]*content, len(decoded))
	for i := range decoded {
		contents[i] = newContent(decoded[i])
		if !contents[i].Damaged() {
			contents[i].Link = fmt.Sprintf("calls/%s/contents/%d", call.ID, i)
		}
	}
	return contents, err
}

// changeContents makes the card's contents those of the call as a person has changed it.
func (c *card) changeContents(approval api.Approval) {
	c.Contents = slices.DeleteFunc(c.Contents, func(old *content) bool {
		return slices.ContainsFunc(approval.Without, old.IsIn)
	})
	for _, typed := range api.ContentsOf(approval.Changes) {
		c.Contents = append(c.Contents, newContent(typed))
	}
}

// abridgeContents keeps as much of the contents as the inbox shows.
func (c *card) abridgeContents() {
	room := longestShown
	for i, shown := range c.Contents {
		if room < len(shown.Shown) {
			shown.clip(max(room, 0))
			c.Contents = c.Contents[:i+1]
			c.Abridged = true
			return
		}
		room -= len(shown.Shown) + contentOverhead
	}
}

func download(v visit) (*reply, error) {
	contents, err := v.client.Contents(v.Context(), v.PathValue("id"))
	if err != nil {
		return nil, err
	}
	i, err := strconv.Atoi(v.PathValue("index"))
	if err != nil || i < 0 || i >= len(contents) {
		return nil, api.Errorf(api.NotFound, "the call has no such file")
	}
	return &reply{file: &contents[i]}, nil
}

// writeFile sends what an agent wrote in such a way that a browser can only save it.
func writeFile(w http.ResponseWriter, file *api.Content) {
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": safeFilename(file)})
	w.Header().Set("Content-Disposition", disposition)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(file.Data)))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	_, _ = w.Write(file.Data) // the browser has gone
}

// safeFilename returns a name that has no folder and no hidden character, and that a double click does not run.
func safeFilename(file *api.Content) string {
	claimed := path.Base(strings.ReplaceAll(cmp.Or(file.Filename, file.Input()), `\`, "/"))
	name := strings.Map(func(r rune) rune {
		isHidden := unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
		if (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-') && !isHidden {
			return r
		}
		return '_'
	}, output.Clip(claimed, longestFilename))
	name = cmp.Or(strings.Trim(name, "._-"), "file")
	extension := strings.ToLower(path.Ext(name))
	if slices.Contains([]string{".txt", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".zip", ".gz"}, extension) {
		return name
	}
	if _, isText := file.Text(); isText {
		return name + ".txt"
	}
	return name + ".bin"
}
