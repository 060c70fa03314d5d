package toolspec

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"
)

// Index finds tools by what they do. It is safe for concurrent use.
type Index struct {
	tools   []Tool
	entries []entry
	terms   []term
	// stems and words lead to a term from its stem and from each of its spellings.
	stems, words map[string]termID
	// pairs has a term for each two terms that stand side by side in a name or a summary.
	pairs map[[2]termID]termID
}

// maxChoices is the length of the longest enum that lists states, and not things such as currencies.
const maxChoices = 120

type termID int32

// A term is a stem, or a pair of them.
type term struct {
	postings []posting
	// rarity is its inverse document frequency.
	rarity float32
	// mass is how much of a heading it accounts for.
	mass float32
	// meanings are the other terms that a query can mean by it.
	meanings []meaning
	verb     bool
	// reads says that it leads the summary of a tool that only reads.
	reads bool
	// headed says that some tool has it outside its prose.
	headed bool
}

type meaning struct {
	term     termID
	likeness float32
}

type posting struct {
	tool   int32
	fields fields
}

// fields says where a tool has a term. The first three are its headings.
type fields uint8

const (
	inName fields = 1 << iota
	inSummary
	inPath
	inObject // the path's last fixed segment
	inMethod
	inTags
	inProse
	inInputs
	headings = 3
)

func (f fields) weight() float32 {
	var best, sum float32
	for i, weight := range [...]float32{1, 0.9, 0.65, 0.9, 0.75, 0.5, 0.3, 0.3} {
		if f&(1<<i) != 0 {
			best, sum = max(best, weight), sum+weight
		}
	}
	return best + 0.05*(sum-best)
}

// An entry is what ranking needs of a tool, beside its terms.
type entry struct {
	mass     [headings]float32
	initials string // of its name's words
	lists    bool
	deletes  bool
}

// NewIndex indexes tools, which can come from several sets. It keeps the slice,
// so the caller must not change it.
func NewIndex(tools []Tool) *Index {
	b := indexer{
		Index: &Index{tools: tools, entries: make([]entry, len(tools)), stems: map[string]termID{}, words: map[string]termID{}, pairs: map[[2]termID]termID{}},
		runs:  map[string][]termID{},
	}
	b.learn(verbs, true)
	b.learn(nouns, false)
	for i := range tools {
		b.add(int32(i))
	}
	b.weigh()
	return b.Index
}

type indexer struct {
	*Index
	runs map[string][]termID // most runs recur, and splitting and stemming are slow
}

func (b *indexer) termsOf(run string) []termID {
	ids, known := b.runs[run]
	if known {
		return ids
	}
	for _, word := range wordsOf(run) {
		id, known := b.words[word]
		if !known {
			id = intern(b.Index, b.stems, stem(word))
			b.words[word] = id
		}
		ids = append(ids, id)
	}
	b.runs[run] = ids
	return ids
}

func intern[K comparable](ix *Index, ids map[K]termID, key K) termID {
	id, known := ids[key]
	if !known {
		id, ix.terms = termID(len(ix.terms)), append(ix.terms, term{})
		ids[key] = id
	}
	return id
}

func pairOf(a, b termID) [2]termID { return [2]termID{min(a, b), max(a, b)} }

func (b *indexer) learn(table string, verb bool) {
	for line := range strings.Lines(table) {
		same, loose, _ := strings.Cut(line, ":")
		for i, words := range []string{same, loose} {
			for word := range runs(words) {
				from := b.termsOf(word)[0]
				for target := range runs(same) {
					to := b.termsOf(target)[0]
					t := &b.terms[from]
					t.verb, t.meanings = t.verb || verb, append(t.meanings, meaning{to, [...]float32{synonym, related}[i]})
				}
			}
		}
	}
}

func (b *indexer) add(i int32) {
	t, e := &b.tools[i], &b.entries[i]
	name := t.Name
	if len(t.PlainNames) > 0 { // which has the words that shortening took out
		name = t.PlainNames[0]
	}
	b.addText(i, name, inName)
	var initials []byte
	for word := range runs(name) {
		initials = append(initials, word[0])
	}
	e.initials = string(initials)

	description := strings.TrimPrefix(t.Description, "Deprecated. ")
	summary, _, _ := strings.Cut(description, "\n")
	summary, _, _ = strings.Cut(summary, ". ")
	b.addText(i, summary, inSummary)
	b.addText(i, description[len(summary):], inProse)

	method, target := t.Route()
	object, ofOne := "", false
	for segment := range strings.SplitSeq(target, "/") {
		if ofOne = strings.HasPrefix(segment, "{") || segment == "" && ofOne; !ofOne && segment != "" {
			object = segment
			b.addText(i, segment, inPath)
		}
	}
	if t.HTTP != nil {
		b.addText(i, object, inObject)
	}
	e.lists = t.ReadOnly && (!ofOne && isPlural(object) || slices.Contains(strings.Split(name, "-"), "list"))
	e.deletes = method == "DELETE" || !t.ReadOnly && strings.Contains(name, "delete")
	b.addText(i, impliedVerb(method, t.ReadOnly, e.lists, ofOne), inMethod)

	b.addText(i, strings.TrimSuffix(t.ID, t.Name), inTags)
	for _, tag := range t.Tags {
		b.addText(i, tag, inTags)
	}
	if t.ReadOnly {
		for lead := range runs(summary) {
			for _, id := range b.termsOf(lead) {
				b.terms[id].reads = true
			}
			break
		}
		return
	}
	// What it can change something to, as in "approved".
	for rest := t.InputSchema; ; {
		_, values, found := bytes.Cut(rest, []byte(`"enum":[`))
		if !found {
			break
		}
		values, rest, _ = bytes.Cut(values, []byte("]"))
		if len(values) <= maxChoices {
			b.addText(i, string(values), inInputs)
		}
	}
	for _, input := range slices.Sorted(maps.Keys(t.Places())) { // what it can change
		if !t.InHeader(input) {
			b.addText(i, input, inInputs)
		}
	}
}

func impliedVerb(method string, reads, lists, ofOne bool) string {
	switch {
	case lists:
		return "list"
	case reads:
		return "get"
	case method == "DELETE":
		return "delete"
	case method == "PUT" || method == "PATCH" || method == "POST" && ofOne:
		return "update"
	case method == "POST":
		return "create"
	}
	return ""
}

func (b *indexer) addText(tool int32, text string, where fields) {
	previous := termID(-1)
	for run := range runs(text) {
		for _, id := range b.termsOf(run) {
			b.post(id, tool, where)
			if previous >= 0 && where&(inName|inSummary) != 0 {
				b.post(intern(b.Index, b.pairs, pairOf(previous, id)), tool, where)
			}
			previous = id
		}
	}
}

func (b *indexer) post(id termID, tool int32, where fields) {
	t := &b.terms[id]
	if last := len(t.postings) - 1; last >= 0 && t.postings[last].tool == tool {
		t.postings[last].fields |= where
	} else {
		t.postings = append(t.postings, posting{tool, where})
	}
	t.headed = t.headed || where&^(inProse|inInputs) != 0
}

func (b *indexer) weigh() {
	for i := range b.terms {
		t := &b.terms[i]
		var count float64
		for _, p := range t.postings {
			if count += 0.25; p.fields&^(inProse|inInputs) != 0 {
				count += 0.75
			}
		}
		t.rarity = float32(math.Log(1 + float64(len(b.tools)+1)/(count+1)))
	}
	for _, id := range b.stems {
		b.terms[id].mass = b.terms[id].rarity
	}
	// In the order of the terms, so that sums round the same way each time.
	for _, t := range b.terms {
		for _, p := range t.postings {
			for h := range headings {
				if p.fields&(1<<h) != 0 {
					b.entries[p.tool].mass[h] += t.mass
				}
			}
		}
	}
	for pair, id := range b.pairs {
		b.terms[id].mass = b.terms[pair[0]].mass + b.terms[pair[1]].mass
	}
}
