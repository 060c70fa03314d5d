package search

import (
	"slices"
	"strings"
)

// These bound the work of one search.
const (
	maxQueryWords = 32
	maxWordLength = 64
)

// A queryWord is one word of a query.
type queryWord struct {
	text string
	// term is the word's own term, or that of its correction, or noTerm.
	term     termID
	meanings []meaning
	idf      float32
	// implied says that the query only suggests the word.
	implied bool
}

func (w *queryWord) addMeaning(term termID, likeness float32) {
	w.meanings = append(w.meanings, meaning{term: term, likeness: likeness})
}

// A goal is what a query's wording says of the tool that it wants.
type goal struct {
	hasVerb bool
	changes bool
	many    bool
	deletes bool
}

func (ix *Index) goalOf(query string, words []queryWord) goal {
	isDelete := func(m meaning) bool { return m.term == ix.words["delete"] }
	meansDelete := func(w queryWord) bool { return slices.ContainsFunc(w.meanings, isDelete) }
	return goal{
		hasVerb: ix.hasVerb(words),
		changes: isImperative(query, words) && !ix.mayMeanReading(words[0]),
		many:    hasPlural(words),
		deletes: slices.ContainsFunc(words, meansDelete),
	}
}

// hasVerb reports whether a query says what to do, and not only to what.
func (ix *Index) hasVerb(words []queryWord) bool {
	return slices.ContainsFunc(words, func(w queryWord) bool { return w.term != noTerm && ix.terms[w.term].isVerb })
}

// isImperative reports whether a query's first word stands as a verb with its object.
func isImperative(query string, words []queryWord) bool {
	parts := strings.Fields(strings.ToLower(query))
	if len(parts) <= 2 || len(words) == 0 {
		return false
	}
	objectFollows := slices.Contains([]string{"a", "an", "the", "this", "my", "to"}, parts[1])
	return objectFollows && words[0].text == parts[0] && !isPlural(parts[0])
}

// mayMeanReading reports whether a verb can mean one that tools which only read are described with.
func (ix *Index) mayMeanReading(verb queryWord) bool {
	return slices.ContainsFunc(verb.meanings, func(m meaning) bool { return ix.terms[m.term].describesRead })
}

func hasPlural(words []queryWord) bool {
	return slices.ContainsFunc(words, func(w queryWord) bool { return isPlural(w.text) })
}

// parse returns the distinct words of a query, each with its meanings and its IDF.
func (ix *Index) parse(query string) []queryWord {
	var words []queryWord
	for token := range tokens(joinPhrases(query)) {
		for _, text := range wordsOf(token) {
			repeated := slices.ContainsFunc(words, func(w queryWord) bool { return w.text == text })
			if len(words) < maxQueryWords && len(text) <= maxWordLength && !repeated {
				words = append(words, ix.interpret(text))
			}
		}
	}
	// A noun that stands as the verb, as in "tag a task", asks for one to be made.
	if isImperative(query, words) && !ix.hasVerb(words) {
		create := ix.interpret("create")
		create.implied = true
		words = append(words, create)
	}
	ix.addJoinedMeanings(words)
	ix.addListMeanings(words)
	for i := range words {
		words[i].idf = ix.idfOf(words[i])
	}
	return words
}

// addJoinedMeanings lets two neighbours mean the word that they make together, such as "web hook" for "webhook".
func (ix *Index) addJoinedMeanings(words []queryWord) {
	for i := 1; i < len(words); i++ {
		joined := ix.lookUp(words[i-1].text + words[i].text)
		if joined != noTerm && ix.terms[joined].isProminent {
			words[i-1].addMeaning(joined, synonymLikeness)
			words[i].addMeaning(joined, synonymLikeness)
		}
	}
}

// addListMeanings lets a word for "get" mean "list" in a query that is about several things.
func (ix *Index) addListMeanings(words []queryWord) {
	if !hasPlural(words) {
		return
	}
	get := meaning{term: ix.words["get"], likeness: synonymLikeness}
	for i := range words {
		if slices.Contains(words[i].meanings, get) {
			words[i].addMeaning(ix.words["list"], synonymLikeness)
		}
	}
}

// idfOf takes a word to be no rarer than the commonest way to say the same.
func (ix *Index) idfOf(word queryWord) float32 {
	idf := float32(maxIDF)
	for _, m := range word.meanings {
		if m.likeness >= sameMeaningLikeness {
			idf = min(idf, ix.terms[m.term].idf)
		}
	}
	if word.implied {
		idf *= impliedShare
	}
	return idf
}

func (ix *Index) lookUp(word string) termID {
	if id, found := ix.stems[stem(word)]; found {
		return id
	}
	return noTerm
}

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
	word := queryWord{text: text, term: ix.lookUp(text)}
	isFamiliar := false
	if word.term != noTerm {
		ix.addWithSynonyms(&word, word.term, 1)
		own := &ix.terms[word.term]
		isFamiliar = own.isProminent || len(own.meanings) > 0
	}
	ix.addSplitMeanings(&word)
	ix.addPersonMeanings(&word)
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

// addPersonMeanings lets a verb mean the person that it concerns, such as "assign" for "assignee".
func (ix *Index) addPersonMeanings(word *queryWord) {
	if len(word.text) < shortestInflected {
		return
	}
	for _, ending := range [...]string{"ee", "er", "or"} {
		person := ix.lookUp(strings.TrimSuffix(word.text, "e") + ending)
		if person != noTerm {
			word.addMeaning(person, relatedLikeness)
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
