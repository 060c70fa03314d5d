package search

import "strings"

// The lengths, in bytes, from which a word is taken for something other than what it spells.
const (
	shortestPart      = 2
	shortestCorrected = 3
	shortestInflected = 4
	shortestTypo      = 4
	shortestStemTypo  = 5
	shortestPrefix    = 4
)

// interpret lists what a word can mean in this index.
func (ix *Index) interpret(text string) queryWord {
	word := queryWord{text: text, term: ix.lookUp(text), share: 1}
	isFamiliar := false
	if word.term != noTerm {
		ix.addWithSynonyms(&word, word.term, 1)
		own := &ix.terms[word.term]
		isFamiliar = own.isProminent || len(own.meanings) > 0
	}
	ix.addSplitMeanings(&word)
	ix.addNounMeanings(&word)
	// An API that has no word for undoing something, such as "untag", still has one for the thing.
	if root, undoes := strings.CutPrefix(text, "un"); undoes && !isFamiliar && ix.isProminent(root) {
		word.addMeaning(ix.lookUp(root), synonymLikeness)
		isFamiliar = true
	}
	if !isFamiliar && len(text) >= shortestCorrected {
		ix.addCorrections(&word)
	}
	return word
}

func (ix *Index) addWithSynonyms(word *queryWord, id termID, likeness float32) {
	word.addMeaning(id, likeness)
	for _, m := range ix.terms[id].meanings {
		word.addMeaning(m.term, min(likeness, m.likeness))
	}
}

// addSplitMeanings lets a word mean the two that it is made of, such as "configmap" for "config map".
func (ix *Index) addSplitMeanings(word *queryWord) {
	for cut := shortestPart; cut <= len(word.text)-shortestPart; cut++ {
		head, known := ix.words[word.text[:cut]]
		if !known {
			continue
		}
		tail := ix.lookUp(word.text[cut:])
		if pair, found := ix.pairs[pairOf(head, tail)]; found {
			ix.addWithSynonyms(word, pair, 1)
		}
	}
}

// addNounMeanings lets a verb mean the nouns that are made from it, such as "assignee" and "reaction".
func (ix *Index) addNounMeanings(word *queryWord) {
	if len(word.text) < shortestInflected {
		return
	}
	for _, ending := range [...]string{"ee", "er", "or", "ion"} {
		derived := ix.lookUp(strings.TrimSuffix(word.text, "e") + ending)
		if derived != noTerm {
			word.addMeaning(derived, relatedLikeness)
		}
	}
}

// addCorrections lets a word mean those that are one typo away, and those that it starts or that start it.
func (ix *Index) addCorrections(word *queryWord) {
	likeness := float32(typoLikeness)
	if len(word.meanings) > 0 {
		likeness = unlikelyTypoLikeness
	}
	text := word.text
	root := stem(text)
	corrected := noTerm
	for spelling, id := range ix.words {
		isTypo := max(len(text), len(spelling)) >= shortestTypo && oneTypo(text, spelling)
		isStemTypo := len(root) >= shortestStemTypo && oneTypo(root, spelling)
		startsWord := len(spelling) >= shortestPrefix && strings.HasPrefix(text, spelling) && ix.terms[id].isProminent
		switch {
		case isTypo, isStemTypo:
			ix.addWithSynonyms(word, id, likeness)
			corrected = max(corrected, id) // The choice must not depend on the order of the map.
		case strings.HasPrefix(spelling, root), startsWord:
			word.addMeaning(id, prefixLikeness)
		}
	}
	if word.term == noTerm {
		word.term = corrected
	}
}
