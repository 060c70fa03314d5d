package toolspec

import (
	"cmp"
	"slices"
	"strings"
)

// How like a query's word another is taken to be.
const (
	synonym  = 0.9
	misspelt = 0.85
	related  = 0.6
	begun    = 0.5
)

// maxQueryWords bounds the work of one search.
const maxQueryWords = 32

// A sought is one word of a query.
type sought struct {
	word     string
	term     termID // or -1
	meanings []meaning
	rarity   float32
	// implied says that the query only suggests the word.
	implied bool
}

// A request is what a query's wording says of the tool that it wants.
type request struct{ acts, changes, many, deletes bool }

// A tally is how well a tool answers a query.
type tally struct {
	score float32
	// covered is how much of each heading the query accounts for.
	covered [headings]float32
}

// Search returns the tools that best answer a query, the best first: at most
// limit of them, or all if limit is 0. It looks at names, descriptions, paths and
// tags, and allows for plurals, word order, a typo in a word and everyday
// synonyms. It reads the first 32 words.
//
// A tool scores for each word that it has, by the word's rarity and place. It
// gains when the query accounts for much of its name, summary and path, which
// puts "delete a repository" before "delete a repository's secret".
func (ix *Index) Search(query string, limit int) []*Tool {
	words := ix.parse(query)
	tallies, best := make([]tally, len(ix.tools)), make([]tally, len(ix.tools))
	for i, w := range words {
		clear(best)
		ix.match(w, best)
		for tool, b := range best {
			t := &tallies[tool]
			t.score += b.score
			for h := range headings {
				t.covered[h] += b.covered[h]
			}
		}
		if i == 0 {
			continue
		}
		if pair, found := ix.pairs[pairOf(words[i-1].term, w.term)]; found {
			for _, p := range ix.terms[pair].postings {
				tallies[p.tool].score += 0.1 * min(w.rarity, words[i-1].rarity)
			}
		}
	}

	asked := request{acts: ix.acts(words), changes: commands(query, words) && !ix.reads(words[0]), many: plural(words), deletes: slices.ContainsFunc(words, func(w sought) bool {
		return slices.ContainsFunc(w.meanings, func(m meaning) bool { return m.term == ix.words["delete"] })
	})}
	exact := strings.ToLower(strings.TrimSpace(query))
	var hits []int
	for i := range tallies {
		t, tool := &tallies[i], &ix.tools[i]
		if t.score *= ix.fit(i, t.covered, asked); exact == tool.Name || exact == tool.ID {
			t.score += 1000
		}
		if t.score > 0 {
			hits = append(hits, i)
		}
	}
	slices.SortFunc(hits, func(a, b int) int { return cmp.Or(cmp.Compare(tallies[b].score, tallies[a].score), a-b) })
	if limit > 0 {
		hits = hits[:min(limit, len(hits))]
	}
	found := make([]*Tool, len(hits))
	for i, hit := range hits {
		found[i] = &ix.tools[hit]
	}
	return found
}

// acts reports whether a query says what to do, and not only to what.
func (ix *Index) acts(words []sought) bool {
	return slices.ContainsFunc(words, func(w sought) bool { return w.term >= 0 && ix.terms[w.term].verb })
}

// commands reports whether a query's first word stands as a verb with its object.
func commands(query string, words []sought) bool {
	parts := strings.Fields(strings.ToLower(query))
	return len(parts) > 2 && slices.Contains([]string{"a", "an", "the", "this", "my", "to"}, parts[1]) &&
		len(words) > 0 && words[0].word == parts[0] && !isPlural(parts[0])
}

// reads reports whether a verb can mean one that tools which only read are described with.
func (ix *Index) reads(w sought) bool {
	return slices.ContainsFunc(w.meanings, func(m meaning) bool { return ix.terms[m.term].reads })
}

func plural(words []sought) bool {
	return slices.ContainsFunc(words, func(w sought) bool { return isPlural(w.word) })
}

// fit weighs a tool's score by how little else the tool is about.
func (ix *Index) fit(i int, covered [headings]float32, asked request) float32 {
	tool, e := &ix.tools[i], &ix.entries[i]
	fit := 1 + 0.1/float32(1+len(e.initials)) // of two that fit alike, the shorter name
	for h, weight := range [headings]float32{0.5, 0.4, 0.3} {
		if e.mass[h] > 0 {
			fit += weight * min(1, covered[h]/e.mass[h])
		}
	}
	switch {
	case asked.changes && tool.ReadOnly:
		fit *= 0.75
	case !asked.acts && tool.ReadOnly:
		fit *= 1.1
	}
	if !asked.deletes && e.deletes {
		fit *= 0.9
	}
	if asked.many == e.lists {
		fit *= 1.05
	}
	if tool.Deprecated {
		fit *= 0.9
	}
	return fit
}

// match finds each tool's best match for one word.
func (ix *Index) match(w sought, best []tally) {
	for _, m := range w.meanings {
		t := &ix.terms[m.term]
		worth := m.likeness * min(w.rarity, t.rarity)
		if m.likeness >= misspelt {
			worth = m.likeness * w.rarity
		}
		for _, p := range t.postings {
			b := &best[p.tool]
			b.score = max(b.score, worth*p.fields.weight())
			for h := range headings {
				if p.fields&(1<<h) != 0 {
					b.covered[h] = max(b.covered[h], m.likeness*t.mass)
				}
			}
		}
	}
	// "pvc" for "persistent volume claim".
	if len(w.word) >= 3 && len(w.meanings) == 0 {
		for i := range ix.entries {
			if e := &ix.entries[i]; strings.Contains(e.initials, w.word) {
				best[i].score = related * w.rarity
				best[i].covered[0] = e.mass[0] * float32(len(w.word)) / float32(len(e.initials))
			}
		}
	}
}

func (ix *Index) parse(query string) []sought {
	var words []sought
	for run := range runs(joinPhrases(query)) {
		for _, word := range wordsOf(run) {
			if len(words) < maxQueryWords && len(word) <= 64 && !slices.ContainsFunc(words, func(w sought) bool { return w.word == word }) {
				words = append(words, ix.interpret(word))
			}
		}
	}
	// A noun that stands as the verb, as in "tag a task", asks for one to be made.
	if commands(query, words) && !ix.acts(words) {
		words = append(words, ix.interpret("create"))
		words[len(words)-1].implied = true
	}
	// "web hook" for "webhook".
	for i := 1; i < len(words); i++ {
		if id := ix.lookUp(words[i-1].word + words[i].word); id >= 0 && ix.terms[id].headed {
			words[i-1].meanings = append(words[i-1].meanings, meaning{id, synonym})
			words[i].meanings = append(words[i].meanings, meaning{id, synonym})
		}
	}
	// To show several things is to list them.
	for i, w := range words {
		if plural(words) && slices.Contains(w.meanings, meaning{ix.words["get"], synonym}) {
			words[i].meanings = append(words[i].meanings, meaning{ix.words["list"], synonym})
		}
	}
	// A word is no rarer than the commonest way to say the same.
	for i := range words {
		w := &words[i]
		w.rarity = 6
		for _, m := range w.meanings {
			if m.likeness >= misspelt {
				w.rarity = min(w.rarity, ix.terms[m.term].rarity)
			}
		}
		if w.implied {
			w.rarity *= begun
		}
	}
	return words
}

func (ix *Index) lookUp(word string) termID {
	if id, found := ix.stems[stem(word)]; found {
		return id
	}
	return -1
}

// interpret lists what a word can mean in this index.
func (ix *Index) interpret(word string) sought {
	w := sought{word: word, term: ix.lookUp(word)}
	mean := func(id termID, likeness float32) {
		w.meanings = append(w.meanings, meaning{id, likeness})
		for _, m := range ix.terms[id].meanings {
			w.meanings = append(w.meanings, meaning{m.term, min(likeness, m.likeness)})
		}
	}
	familiar := false
	if w.term >= 0 {
		mean(w.term, 1)
		familiar = ix.terms[w.term].headed || len(ix.terms[w.term].meanings) > 0
	}
	// "configmap" for "config map".
	for cut := 2; cut <= len(word)-2; cut++ {
		if head, known := ix.words[word[:cut]]; known {
			if pair, found := ix.pairs[pairOf(head, ix.lookUp(word[cut:]))]; found {
				mean(pair, 1)
			}
		}
	}
	// "assign" for "assignee".
	for _, ending := range [...]string{"ee", "er", "or"} {
		if id := ix.lookUp(strings.TrimSuffix(word, "e") + ending); id >= 0 && len(word) > 3 {
			w.meanings = append(w.meanings, meaning{id, related})
		}
	}
	if familiar || len(word) < 3 {
		return w
	}
	// A word that some description has is less likely a typo.
	likeness, root, corrected := float32(misspelt), stem(word), termID(-1)
	if len(w.meanings) > 0 {
		likeness = begun
	}
	for spelling, id := range ix.words {
		switch {
		case max(len(word), len(spelling)) > 3 && oneTypo(word, spelling), len(root) > 4 && oneTypo(root, spelling):
			mean(id, likeness)
			corrected = max(corrected, id)
		case strings.HasPrefix(spelling, root), len(spelling) > 3 && strings.HasPrefix(word, spelling) && ix.terms[id].headed:
			w.meanings = append(w.meanings, meaning{id, begun})
		}
	}
	if w.term < 0 {
		w.term = corrected
	}
	return w
}
