package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	relativeLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	htmlAnchor   = regexp.MustCompile(`<a id="([^"]+)">`)
	punctuation  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// A link leads to a file, given from the repository's root, and perhaps to an anchor in it.
type link struct {
	file   string
	anchor string
}

// links returns the relative links of a page, outside its blocks of code.
func links(page, text string) []link {
	var found []link
	prose := fenced.ReplaceAllString(text, "")
	for _, match := range relativeLink.FindAllStringSubmatch(prose, -1) {
		file := page
		if match[1] != "" {
			file = filepath.Join(filepath.Dir(page), match[1])
		}
		found = append(found, link{file: file, anchor: match[2]})
	}
	return found
}

// anchors returns the anchors of a page. Those of headings are spelled as GitHub spells them.
func anchors(text string) map[string]bool {
	found := map[string]bool{}
	prose := fenced.ReplaceAllString(text, "")
	for _, match := range heading.FindAllStringSubmatch(prose, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		base := strings.ReplaceAll(words, " ", "-")
		anchor := base
		for repeat := 1; found[anchor]; repeat++ {
			anchor = fmt.Sprintf("%s-%d", base, repeat)
		}
		found[anchor] = true
	}
	for _, match := range htmlAnchor.FindAllStringSubmatch(prose, -1) {
		found[match[1]] = true
	}
	return found
}

func TestEveryLinkResolves(t *testing.T) {
	pages := files(t, ".md")
	for page, text := range pages {
		for _, link := range links(page, text) {
			if _, err := os.Stat(link.file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link.file)
				continue
			}
			if link.anchor != "" && !anchors(pages[link.file])[link.anchor] {
				t.Errorf("%s links to #%s, which %s does not have", page, link.anchor, link.file)
			}
		}
	}
}

func TestTheIndexLinksToEveryPage(t *testing.T) {
	pages := files(t, ".md")
	index := filepath.Join("docs", "README.md")
	linked := map[string]bool{index: true}
	for _, link := range links(index, pages[index]) {
		linked[link.file] = true
	}
	for page := range pages {
		path := filepath.ToSlash(page)
		// The provider's reference is generated, and the index links only to its first page.
		inManual := strings.HasPrefix(path, "docs/") && !strings.HasPrefix(path, "docs/provider/")
		if inManual && !linked[page] {
			t.Errorf("%s does not link to %s", index, page)
		}
	}
}
