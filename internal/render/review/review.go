// Package review writes the page on which a person sees what an agent is about
// to get. The page is one file, which loads nothing and works without scripts.
package review

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/parallel"
	"github.com/spotlight-tools/spotlight/toolspec"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// BaseStyle is the colours and type that all of Spotlight's pages share.
//
//go:embed base.css
var BaseStyle string

// Write writes the set's page. The same set always gives the same bytes.
func Write(w io.Writer, set *toolspec.Set) error {
	templates, err := template.New("").Parse(markup)
	if err != nil {
		return err
	}
	// A browser hashes these with plain line ends, whatever a checkout did to them.
	css := strings.ReplaceAll(BaseStyle+"\n"+style, "\r", "")
	js := strings.ReplaceAll(script, "\r", "")
	p := newPage(set)
	p.Style = template.CSS(css)
	p.Script = template.JS(js)
	p.Policy = "default-src 'none'; base-uri 'none'; form-action 'none'; " +
		"style-src " + hashSource(css) + "; script-src " + hashSource(js)
	if err := templates.ExecuteTemplate(w, "top", p); err != nil {
		return err
	}
	err = parallel.Write(w, len(set.Tools), func(out []byte, i int) ([]byte, error) {
		row, err := newRow(set, &set.Tools[i], p.usualReason)
		if err != nil {
			return nil, err
		}
		buffer := bytes.NewBuffer(out)
		err = templates.ExecuteTemplate(buffer, "tool", row)
		return buffer.Bytes(), err
	})
	if err != nil {
		return err
	}
	return templates.ExecuteTemplate(w, "bottom", p)
}

// hashSource is how a content policy allows one inline style or script.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
