package search

import (
	"slices"
	"strings"
)

// maxClauses bounds the steps of a task that are searched for one by one.
const maxClauses = 5

// clausesOf returns the steps of a query that orders several things, and none for any other.
func (ix *Index) clausesOf(said wording) (clauses []wording) {
	if said.length < shortestTask {
		return nil
	}
	start := 0
	for i := 1; i < len(said.spoken)-1 && len(clauses) < maxClauses-1; i++ {
		if endsClause(said.spoken[i-1]) && ix.startsOrder(said.spoken[i], said.spoken[i+1]) {
			clauses = append(clauses, readWording(strings.Join(said.spoken[start:i], " ")))
			start = i
		}
	}
	if len(clauses) == 0 {
		return nil
	}
	return append(clauses, readWording(strings.Join(said.spoken[start:], " ")))
}

// endsClause reports whether another order may follow a word.
func endsClause(word string) bool {
	return isJoint(bare(word)) || strings.ContainsAny(word[len(word)-1:], ",;.")
}

func isJoint(word string) bool { return word == "and" || word == "then" }

// startsOrder reports whether a word is a verb, by what it is or by the word after it.
func (ix *Index) startsOrder(written, next string) bool {
	word := bare(written)
	if isJoint(word) || isFiller(word) {
		return false
	}
	return startsObject(bare(next)) || ix.isAction(word) && !hasCapital(written)
}

// addAntecedent gives a clause that says "it" the first noun of its whole query.
func (ix *Index) addAntecedent(clause, whole *query) {
	for _, word := range whole.words {
		isOwn := slices.ContainsFunc(clause.words, func(own queryWord) bool { return own.text == word.text })
		if !isOwn && word.isStated() && word.term != noTerm && !ix.isAction(word.text) {
			word.idf *= impliedShare
			clause.words = append(clause.words, word)
			return
		}
	}
}
