package search

import (
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// maxEnumLength is the length of the longest enum that lists states, and not things such as currencies.
const maxEnumLength = 120

// New indexes count tools, which toolAt returns by position.
func New(count int, toolAt func(position int) Tool) *Index {
	b := indexer{
		Index: &Index{
			entries: make([]entry, count),
			stems:   map[string]termID{},
			words:   map[string]termID{},
			pairs:   map[[2]termID]termID{},
		},
		tokenTerms: map[string][]termID{},
	}
	b.addSynonyms(verbs, true)
	b.addSynonyms(nouns, false)
	for i := range count {
		tool := toolAt(i)
		b.addTool(int32(i), &tool)
	}
	b.setIDFs()
	b.setMasses()
	return b.Index
}

// An indexer builds an Index.
type indexer struct {
	*Index
	// tokenTerms remembers the terms of each token, since most recur and splitting and stemming are slow.
	tokenTerms map[string][]termID
}

func (b *indexer) termsOf(token string) []termID {
	ids, known := b.tokenTerms[token]
	if known {
		return ids
	}
	for _, word := range wordsOf(token) {
		id, known := b.words[word]
		if !known {
			id = intern(b.Index, b.stems, stem(word))
			b.words[word] = id
		}
		ids = append(ids, id)
	}
	b.tokenTerms[token] = ids
	return ids
}

// intern returns the term under a key, and adds one if there is none.
func intern[K comparable](ix *Index, ids map[K]termID, key K) termID {
	id, known := ids[key]
	if !known {
		id = termID(len(ix.terms))
		ix.terms = append(ix.terms, term{})
		ids[key] = id
	}
	return id
}

// addSynonyms reads one of the tables in synonyms.go.
func (b *indexer) addSynonyms(table string, areVerbs bool) {
	table = strings.ReplaceAll(table, "\n\t", " ")
	for line := range strings.Lines(table) {
		same, related, _ := strings.Cut(line, ":")
		b.addMeanings(same, same, synonymLikeness, areVerbs)
		b.addMeanings(related, same, relatedLikeness, areVerbs)
	}
}

// addMeanings lets each of the words mean each of the targets.
func (b *indexer) addMeanings(words, targets string, likeness float32, areVerbs bool) {
	for word := range tokens(words) {
		from := b.termsOf(word)[0]
		for target := range tokens(targets) {
			to := b.termsOf(target)[0]
			t := &b.terms[from]
			t.isVerb = t.isVerb || areVerbs
			t.meanings = append(t.meanings, meaning{term: to, likeness: likeness})
		}
	}
}

func (b *indexer) addTool(position int32, t *Tool) {
	b.addText(position, t.FullName, inName)
	summary, prose := splitDescription(t.Description)
	b.addText(position, summary, inSummary)
	b.addText(position, prose, inProse)
	object, endsInVariable := b.addTarget(position, t)

	namedList := slices.Contains(strings.Split(t.FullName, "-"), "list")
	lists := t.ReadOnly && (namedList || !endsInVariable && isPlural(object))
	b.entries[position] = entry{
		id:         t.ID,
		name:       t.Name,
		initials:   initialsOf(t.FullName),
		readOnly:   t.ReadOnly,
		deprecated: t.Deprecated,
		lists:      lists,
		deletes:    t.Method == http.MethodDelete || !t.ReadOnly && strings.Contains(t.FullName, "delete"),
	}
	b.addText(position, impliedVerb(t, lists, endsInVariable), inMethod)

	integration := strings.TrimSuffix(t.ID, t.Name)
	b.addText(position, integration, inTags)
	for _, tag := range t.Tags {
		b.addText(position, tag, inTags)
	}
	if t.ReadOnly {
		b.markReadingVerb(summary)
	} else {
		b.addInputs(position, t)
	}
}

// splitDescription returns the first sentence, and the rest.
func splitDescription(description string) (summary, prose string) {
	description = strings.TrimPrefix(description, "Deprecated. ")
	summary, _, _ = strings.Cut(description, "\n")
	summary, _, _ = strings.Cut(summary, ". ")
	return summary, description[len(summary):]
}

func initialsOf(name string) string {
	var initials []byte
	for token := range tokens(name) {
		initials = append(initials, token[0])
	}
	return string(initials)
}

// addTarget indexes the fixed segments of a tool's target. It returns the
// last of them, and whether a variable follows, which picks out one such thing.
func (b *indexer) addTarget(position int32, t *Tool) (object string, endsInVariable bool) {
	for segment := range strings.SplitSeq(t.Target, "/") {
		if segment == "" {
			continue
		}
		endsInVariable = strings.HasPrefix(segment, "{")
		if !endsInVariable {
			object = segment
			b.addText(position, segment, inPath)
		}
	}
	if t.TargetIsPath {
		b.addText(position, object, inObject)
	}
	return object, endsInVariable
}

func impliedVerb(t *Tool, lists, endsInVariable bool) string {
	switch {
	case lists:
		return "list"
	case t.ReadOnly:
		return "get"
	case t.Method == http.MethodDelete:
		return "delete"
	case t.Method == http.MethodPut, t.Method == http.MethodPatch, t.Method == http.MethodPost && endsInVariable:
		return "update"
	case t.Method == http.MethodPost:
		return "create"
	}
	return ""
}

// markReadingVerb notes the first word of the summary of a tool that only reads.
func (b *indexer) markReadingVerb(summary string) {
	for first := range tokens(summary) {
		for _, id := range b.termsOf(first) {
			b.terms[id].describesRead = true
		}
		break
	}
}

// addInputs indexes the states that a tool can set, such as "approved", and the names of what it can change.
func (b *indexer) addInputs(position int32, t *Tool) {
	for values := range toolschema.EnumTexts(t.InputSchema) {
		if len(values) <= maxEnumLength {
			b.addText(position, string(values), inInputs)
		}
	}
	for _, input := range t.Inputs {
		b.addText(position, input, inInputs)
	}
}

func (b *indexer) addText(tool int32, text string, where fields) {
	previous := noTerm
	for token := range tokens(text) {
		for _, id := range b.termsOf(token) {
			b.addPosting(id, tool, where)
			if previous != noTerm && where&(inName|inSummary) != 0 {
				pair := intern(b.Index, b.pairs, pairOf(previous, id))
				b.addPosting(pair, tool, where)
			}
			previous = id
		}
	}
}

func (b *indexer) addPosting(id termID, tool int32, where fields) {
	t := &b.terms[id]
	last := len(t.postings) - 1
	if last >= 0 && t.postings[last].tool == tool {
		t.postings[last].fields |= where
	} else {
		t.postings = append(t.postings, posting{tool: tool, fields: where})
	}
	t.isProminent = t.isProminent || where.isProminent()
}

func (b *indexer) setIDFs() {
	for i := range b.terms {
		t := &b.terms[i]
		var frequency float64
		for _, p := range t.postings {
			if p.fields.isProminent() {
				frequency++
			} else {
				frequency += passingMention
			}
		}
		t.idf = float32(math.Log(1 + float64(len(b.entries)+1)/(frequency+1)))
	}
}

// setMasses gives the pairs their mass last, so that a heading's total counts each word once.
func (b *indexer) setMasses() {
	for _, id := range b.stems {
		b.terms[id].mass = b.terms[id].idf
	}
	// This goes in the order of the terms, so that sums round the same way each time.
	for _, t := range b.terms {
		for _, p := range t.postings {
			for h := range headings {
				if p.fields.hasHeading(h) {
					b.entries[p.tool].mass[h] += t.mass
				}
			}
		}
	}
	for pair, id := range b.pairs {
		b.terms[id].mass = b.terms[pair[0]].mass + b.terms[pair[1]].mass
	}
}
