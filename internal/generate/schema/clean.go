package schema

import (
	"strings"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/prose"
	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// A Cleaner writes the schemas of one source with plain descriptions, and without the keywords that
// do not apply to a type. It is safe for concurrent use, and cleans each distinct text once.
//
// What is inlined and what is cut are still decided by the size of the source's own text. A tool's digest
// covers that structure, so the calls that wait for it would otherwise depend on how prose is cleaned.
type Cleaner struct {
	mu    sync.RWMutex
	known map[string]cleaned
}

// cleaned is a clean text, with how many bytes of JSON it saves.
type cleaned struct {
	text  string
	saved int
}

// Write is [Write] with cleaning.
func (c *Cleaner) Write(root *Schema, budget int) Written { return write(root, budget, c) }

// description returns the description of s, clean. A nil Cleaner leaves it as it is.
func (c *Cleaner) description(s *Schema) cleaned {
	source, own := s.splitDescription()
	if c == nil || prose.IsPlain(source) {
		return cleaned{text: s.Description}
	}
	result := c.clean(source)
	if own != "" {
		result.text = strings.TrimSpace(result.text + own)
		result.saved = jsonSize(s.Description) - jsonSize(result.text)
	}
	return result
}

func (c *Cleaner) clean(text string) cleaned {
	c.mu.RLock()
	result, isKnown := c.known[text]
	c.mu.RUnlock()
	if isKnown {
		return result
	}
	result.text = prose.Clean(text)
	result.saved = jsonSize(text) - jsonSize(result.text)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		c.known = map[string]cleaned{}
	}
	c.known[text] = result
	return result
}

// jsonSize returns how many bytes a description takes in a schema, with its keyword.
func jsonSize(description string) int {
	if description == "" {
		return 0
	}
	var room [1024]byte
	return len(`"description":,`) + len(document.AppendString(room[:0], description))
}

// Verbatim returns s with a note that the end of its description, from text on, is not the source's
// prose and must not be cleaned: it is a sample, or the definition's own words.
func (s *Schema) Verbatim(text string) *Schema {
	if text == "" {
		return s
	}
	noted := *s
	noted.verbatim = text
	return &noted
}

// splitDescription parts the source's prose from what follows it and is kept as it is.
func (s *Schema) splitDescription() (source, own string) {
	source = s.Description
	for _, kept := range [...]string{s.note, s.verbatim} {
		if kept != "" {
			source, _, _ = strings.Cut(source, kept)
			source = strings.TrimRight(source, " \n")
		}
	}
	return source, s.Description[len(source):]
}

// applies reports whether a keyword can say anything of a value of these types.
func (t Types) applies(keyword string) bool {
	name := toolschema.TypeOfKeyword(keyword)
	return t == 0 || name == "" || t&typeNamed(name) != 0 || name == "number" && t&Integer != 0
}

// strayLimits puts into words the keywords that do not apply to the type of s, but still tell what the API
// takes: bounds on a number that is written as text, the digits of a number, or the pattern of a list's items.
func (s *Schema) strayLimits() (words string) {
	for _, k := range s.Keywords {
		if s.Types.applies(k.Name) {
			continue
		}
		isNumber := s.Types&(Integer|Number) != 0
		switch {
		case k.Name == "minimum" && s.Types&String != 0:
			words = Sentences(words, "At least "+k.JSON+".")
		case k.Name == "maximum" && s.Types&String != 0:
			words = Sentences(words, "At most "+k.JSON+".")
		case k.Name == "maxLength" && isNumber:
			words = Sentences(words, "At most "+k.JSON+" digits.")
		case k.Name == "pattern" && s.Types&Array != 0:
			words = Sentences(words, "Items match "+k.JSON+".")
		}
	}
	return words
}
