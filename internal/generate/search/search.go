// Package search ranks tools by how well they answer a query in everyday words, and works out which reads give the
// ids that they require. toolspec.Index is its front.
//
// indexer.go turns tools into terms. wording.go, query.go and meanings.go work out what a query asks for, search.go
// scores the tools, and plan.go puts them in order. needs.go finds the ids that a tool requires, offers.go those that
// a read gives, and sources.go matches the two. Every number that affects a score is in weights.go.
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
	// sets says that the query has a word for something which the tool updates, and is not otherwise about.
	sets bool
}

// Found is the result of a search. It gives tools by their positions.
type Found struct {
	// Hits holds the best match first, and the sources of its ids after each of the first matches.
	Hits []int
	// Matches counts the hits before the limit.
	Matches int
	// PassedOver is an operation that matches better than any tool, or -1.
	PassedOver int

	gives map[int][]string
}

// Gives names the inputs of other hits whose ids a hit gives.
func (f *Found) Gives(position int) []string { return f.gives[position] }

// A ranking is how well each tool answers one query.
type ranking struct {
	*Index
	query   *query
	tallies []tally
	// byWord holds each word's part of each tool's score, before its fit.
	byWord [][]float32
	// matches holds the best of the count tools that score, in order.
	matches []int
	count   int
	// passedOver is an operation that beats them all, or -1.
	passedOver int
}

// Search returns the tools that answer a query: at most limit of them, or all if limit is 0.
func (ix *Index) Search(text string, limit int) *Found {
	limit = cmp.Or(min(max(limit, 0), len(ix.entries)), len(ix.entries))
	said := readWording(text)
	whole := ix.rank(ix.parse(said), strings.ToLower(strings.TrimSpace(text)), max(limit, plannedAmong))
	found := &Found{Matches: whole.count, PassedOver: whole.passedOver}
	var steps []*ranking
	for _, clause := range ix.clausesOf(said) {
		q := ix.parse(clause)
		if clause.refersBack {
			ix.addAntecedent(q, whole.query)
		}
		step := ix.rank(q, "", matchesOfStep)
		steps = append(steps, step)
		if found.PassedOver < 0 {
			found.PassedOver = step.passedOver
		}
	}
	found.Hits, found.gives = plan(whole, steps)
	for _, hit := range found.Hits {
		if whole.tallies[hit].score == 0 { // It is there only as a source.
			found.Matches++
		}
	}
	found.Hits = found.Hits[:min(limit, len(found.Hits))]
	return found
}

// rank scores each tool, and keeps the best few. One whose name or ID is exact comes first.
func (ix *Index) rank(q *query, exact string, keep int) *ranking {
	r := &ranking{Index: ix, query: q, passedOver: -1}
	r.tallyWords()
	var best, floor float32
	for i := range r.tallies {
		score := r.finishScore(i, exact)
		isPassedOver := ix.entries[i].passedOver
		// Operations that were passed over come after the tools, so they must do better and not only as well.
		if score > best {
			best = score
			if isPassedOver {
				r.passedOver = i
			}
		}
		if score == 0 || isPassedOver {
			continue
		}
		r.count++
		if score > floor {
			r.matches = append(r.matches, i)
		}
		// Sorting a little now and then is far quicker than sorting thousands of poor matches.
		if len(r.matches) > 2*keep {
			r.keepBest(keep)
			floor = r.tallies[r.matches[keep-1]].score
		}
	}
	r.keepBest(keep)
	return r
}

func (r *ranking) keepBest(keep int) {
	slices.SortFunc(r.matches, func(a, b int) int {
		return cmp.Or(cmp.Compare(r.tallies[b].score, r.tallies[a].score), a-b)
	})
	r.matches = r.matches[:min(keep, len(r.matches))]
}

// finishScore turns what a tool has for the query's words into its score.
func (r *ranking) finishScore(position int, exact string) float32 {
	t := &r.tallies[position]
	tool := &r.entries[position]
	// A name of no stated kind is likeliest to be that of a record which much of the API is about.
	if r.query.names && tool.findsOne {
		t.score += nameScore * tool.centrality
	}
	if t.score > 0 {
		t.score *= tool.fit(t, r.query)
	}
	if exact == tool.name || exact == tool.id {
		t.score += exactNameScore
	}
	return t.score
}

// tallyWords adds up, for each tool, its best match for each word.
func (r *ranking) tallyWords() {
	r.tallies = make([]tally, len(r.entries))
	best := make([]tally, len(r.entries))
	for i, word := range r.query.words {
		clear(best)
		r.matchMeanings(word, best)
		r.matchInitials(word, best)
		scores := make([]float32, len(best))
		for tool, match := range best {
			scores[tool] = match.score
			total := &r.tallies[tool]
			total.score += match.score
			total.sets = total.sets || match.sets
			for h := range headings {
				total.covered[h] += match.covered[h]
			}
		}
		r.byWord = append(r.byWord, scores)
		if i > 0 {
			r.rewardNeighbours(r.query.words[i-1], word, r.tallies)
		}
	}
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
			p.fields &^= m.ignored
			match := &best[p.tool]
			match.score = max(match.score, worth*p.fields.weight())
			match.sets = match.sets || m.likeness == 1 && word.isStated() && p.fields&^inProse == inChanges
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
func (e *entry) fit(t *tally, wanted *query) float32 {
	fit := 1 + shortNameBonus/float32(1+len(e.initials))
	for h, bonus := range [headings]float32{nameCoverageBonus, summaryCoverageBonus, pathCoverageBonus} {
		if e.mass[h] > 0 {
			fit += bonus * min(1, t.covered[h]/e.mass[h])
		}
	}
	switch {
	case wanted.changes && e.readOnly:
		fit *= readForChangeFactor
	case wanted.asks && !e.readOnly:
		fit *= writeForQuestionFactor
	case wanted.changes && t.sets:
		fit *= setsFactor
	case wanted.asks && wanted.many && e.lists && !wanted.isTask:
		fit *= listForQuestionFactor
	case wanted.asks && wanted.hasStrangeWord && e.fetches:
		fit *= fetchFactor
	case (wanted.asks || !wanted.hasVerb) && e.readOnly:
		fit *= readWithoutVerbFactor
	}
	if !wanted.deletes && e.deletes {
		fit *= unaskedDeleteFactor
	}
	if wanted.many == e.lists {
		fit *= sameNumberFactor
	}
	if wanted.isTask {
		fit *= 1 + centralBonus*e.centrality
	}
	if e.deprecated {
		fit *= deprecatedFactor
	}
	return fit
}
