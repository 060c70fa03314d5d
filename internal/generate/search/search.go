// Package search ranks tools by how well they answer a query in everyday words. toolspec.Index is its front.
//
// index.go turns tools into terms, query.go works out which terms each word of a query can mean,
// and search.go scores the tools. Every number that affects a score is in weights.go.
package search

import (
	"cmp"
	"slices"
	"strings"
)

// A tally is how well a tool answers a query, or one word of it.
type tally struct {
	score float32
	// covered is how much of each heading the query accounts for.
	covered [headings]float32
}

// Search returns the positions of the tools that best answer a query,
// the best first: at most limit of them, or all if limit is 0.
func (ix *Index) Search(query string, limit int) []int {
	words := ix.parse(query)
	tallies := ix.tallyWords(words)
	wanted := ix.goalOf(query, words)
	exact := strings.ToLower(strings.TrimSpace(query))

	var hits []int
	for i := range tallies {
		t := &tallies[i]
		tool := &ix.entries[i]
		t.score *= tool.fit(t.covered, wanted)
		if exact == tool.name || exact == tool.id {
			t.score += exactNameScore
		}
		if t.score > 0 {
			hits = append(hits, i)
		}
	}
	slices.SortFunc(hits, func(a, b int) int { return cmp.Or(cmp.Compare(tallies[b].score, tallies[a].score), a-b) })
	if limit > 0 {
		hits = hits[:min(limit, len(hits))]
	}
	return hits
}

// tallyWords adds up, for each tool, its best match for each word.
func (ix *Index) tallyWords(words []queryWord) []tally {
	tallies := make([]tally, len(ix.entries))
	best := make([]tally, len(ix.entries))
	for i, word := range words {
		clear(best)
		ix.matchMeanings(word, best)
		ix.matchInitials(word, best)
		for tool, match := range best {
			total := &tallies[tool]
			total.score += match.score
			for h := range headings {
				total.covered[h] += match.covered[h]
			}
		}
		if i > 0 {
			ix.rewardNeighbours(words[i-1], word, tallies)
		}
	}
	return tallies
}

// rewardNeighbours adds to the tools in whose name or summary two words of the query stand side by side too.
func (ix *Index) rewardNeighbours(first, second queryWord, tallies []tally) {
	pair, found := ix.pairs[pairOf(first.term, second.term)]
	if !found {
		return
	}
	for _, p := range ix.terms[pair].postings {
		tallies[p.tool].score += adjacentShare * min(first.idf, second.idf)
	}
}

// matchMeanings finds each tool's best match among the terms that a word can mean.
func (ix *Index) matchMeanings(word queryWord, best []tally) {
	for _, m := range word.meanings {
		t := &ix.terms[m.term]
		worth := m.likeness * min(word.idf, t.idf)
		if m.likeness >= sameMeaningLikeness {
			worth = m.likeness * word.idf
		}
		for _, p := range t.postings {
			match := &best[p.tool]
			match.score = max(match.score, worth*p.fields.weight())
			for h := range headings {
				if p.fields.hasHeading(h) {
					match.covered[h] = max(match.covered[h], m.likeness*t.mass)
				}
			}
		}
	}
}

// matchInitials takes a word that means nothing else for initials, such as "pvc" for "persistent volume claim".
func (ix *Index) matchInitials(word queryWord, best []tally) {
	const fewestInitials = 3
	if len(word.text) < fewestInitials || len(word.meanings) > 0 {
		return
	}
	for i := range ix.entries {
		e := &ix.entries[i]
		if strings.Contains(e.initials, word.text) {
			best[i].score = relatedLikeness * word.idf
			best[i].covered[nameHeading] = e.mass[nameHeading] * float32(len(word.text)) / float32(len(e.initials))
		}
	}
}

// fit weighs a tool's score by how little else the tool is about, and by whether it does what is wanted.
func (e *entry) fit(covered [headings]float32, wanted goal) float32 {
	fit := 1 + shortNameBonus/float32(1+len(e.initials))
	for h, bonus := range [headings]float32{nameCoverageBonus, summaryCoverageBonus, pathCoverageBonus} {
		if e.mass[h] > 0 {
			fit += bonus * min(1, covered[h]/e.mass[h])
		}
	}
	switch {
	case wanted.changes && e.readOnly:
		fit *= readForChangeFactor
	case !wanted.hasVerb && e.readOnly:
		fit *= readWithoutVerbFactor
	}
	if !wanted.deletes && e.deletes {
		fit *= unaskedDeleteFactor
	}
	if wanted.many == e.lists {
		fit *= sameNumberFactor
	}
	if e.deprecated {
		fit *= deprecatedFactor
	}
	return fit
}
