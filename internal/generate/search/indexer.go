package search

import (
	"math"
	"net/http"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// New indexes the tools that ids has looked through.
func New(ids *IDs) *Index {
	count := len(ids.tools)
	b := indexer{
		Index: &Index{
			ids:     ids,
			entries: make([]entry, count),
			stems:   map[string]termID{},
			words:   map[string]termID{},
			pairs:   map[[2]termID]termID{},
		},
		tokenTerms: map[string][]termID{},
	}
	b.addSynonyms(verbs, true)
	b.addSynonyms(nouns, false)
	// The schemas of one batch are read while the batch before it is indexed.
	const batchSize = 512
	var inputs [][]toolschema.Brief
	for start := 0; start < count+batchSize; start += batchSize {
		var reading parallel.Group
		var next [][]toolschema.Brief
		reading.Go(func() {
			for i := start; i < min(start+batchSize, count); i++ {
				next = append(next, toolschema.Briefs(ids.tools[i].InputSchema))
			}
		})
		for i, briefs := range inputs {
			position := start - batchSize + i
			b.addTool(int32(position), &ids.tools[position], briefs)
		}
		reading.Wait()
		inputs = next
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
	for same, related := range synonymLines(table) {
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
			t.isAction = t.isAction || areVerbs && words == targets
			t.meanings = append(t.meanings, meaning{term: to, likeness: likeness})
		}
	}
}

func (b *indexer) addTool(position int32, t *knownTool, inputs []toolschema.Brief) {
	b.addText(position, t.FullName, inName)
	b.addText(position, t.Summary, inSummary)
	b.addText(position, t.Prose, inProse)
	object, endsInVariable := b.addTarget(position, t)

	lists := t.ReadOnly && (isNamedList(&t.Tool) || !endsInVariable && isPlural(object))
	b.entries[position] = entry{
		id:         t.ID,
		name:       t.Name,
		initials:   initialsOf(t.FullName),
		readOnly:   t.ReadOnly,
		deprecated: t.Deprecated,
		lists:      lists,
		deletes:    t.Method == http.MethodDelete || !t.ReadOnly && strings.Contains(t.FullName, "delete"),
		fetches:    t.ReadOnly && endsInVariable,
		findsOne:   t.ReadOnly && endsInVariable || t.reader.searches,
		passedOver: t.PassedOver,
		centrality: t.centrality(),
	}
	verb := impliedVerb(t, lists, endsInVariable)
	b.addText(position, verb, inMethod)
	b.addText(position, t.integration(), inTags)
	for _, tag := range t.Tags {
		b.addText(position, tag, inTags)
	}
	for _, keyword := range t.Keywords {
		b.addText(position, keyword, inKeywords)
	}
	if t.ReadOnly {
		b.markReadingVerb(t.Summary)
		b.addAnswer(position, t)
	}
	where := inInputs
	if verb == "update" || !t.ReadOnly && strings.Contains(t.FullName, "update") {
		where = inChanges
	}
	for _, in := range inputs {
		if place := t.place(in.Name); !place.InHeader {
			b.addInput(position, in, where, place.InPath)
		}
	}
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
func (b *indexer) addTarget(position int32, t *knownTool) (object string, endsInVariable bool) {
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

func impliedVerb(t *knownTool, lists, endsInVariable bool) string {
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

// addAnswer indexes what a read gives.
func (b *indexer) addAnswer(position int32, t *knownTool) {
	for key := range answerKeys(t.Answer) {
		b.addText(position, key, inAnswer)
	}
	for _, o := range t.reader.offers {
		b.addPosting(intern(b.Index, b.stems, o.noun.head()), position, inRecords)
	}
}

// addInput indexes what an input is called, and the values that it takes, such as "approved".
// The name of a path's variable only repeats the path.
func (b *indexer) addInput(position int32, in toolschema.Brief, where fields, inPath bool) {
	if !inPath {
		b.addText(position, in.Name, where)
	}
	for _, value := range in.Values {
		b.addText(position, value, where)
	}
	for _, field := range in.Fields {
		b.addInput(position, field, where, false)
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

// setIDFs counts only tools, so that they rank the same whatever was passed over.
func (b *indexer) setIDFs() {
	tools := 0
	for i := range b.entries {
		if !b.entries[i].passedOver {
			tools++
		}
	}
	for i := range b.terms {
		t := &b.terms[i]
		var frequency float64
		for _, p := range t.postings {
			switch {
			case b.entries[p.tool].passedOver:
			case p.fields.isProminent():
				frequency++
			default:
				frequency += passingMention
			}
		}
		t.idf = float32(math.Log(1 + float64(tools+1)/(frequency+1)))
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
