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
	// share is how much of its IDF counts. It is below 1 for a word that is only suggested, or that says little.
	share float32
}

func (w *queryWord) addMeaning(term termID, likeness float32) {
	w.meanings = append(w.meanings, meaning{term: term, likeness: likeness})
}

// A query is what a person's words ask for.
type query struct {
	words []queryWord
	// names says that it speaks of a record by its name, so that the record's id must be found first.
	names bool
	// namesPerson says that the record is likely to be a person's.
	// mayNamePerson says that nothing tells what else it could be.
	namesPerson, mayNamePerson bool
	// asks says that it is a question, and changes that it is an order to change something.
	asks, changes bool
	hasVerb       bool
	many          bool
	deletes       bool
	// isTask says that it may take several calls.
	isTask bool
	// hasStrangeWord says that it has a word which no tool is about, such as a field of a record.
	hasStrangeWord bool
}

// parse works out a query's distinct words, each with its meanings and its IDF, and what they ask for.
// A clause is given the whole query, whose nouns say what its "it" is.
func (ix *Index) parse(said wording, whole *query) *query {
	q := &query{asks: said.asks}
	for _, part := range said.parts {
		words := wordsIn(part.text)
		isStrange := func(word string) bool { return !ix.isProminent(word) }
		isName := part.isName || part.mayBeName && slices.ContainsFunc(words, isStrange)
		q.names = q.names || isName
		q.namesPerson = q.namesPerson || isName && part.mayBePerson
		isKind := func(word string) bool { return ix.isProminent(word) && !ix.isAction(word) }
		hasKind := part.isName || isKind(part.before) || isKind(part.after) || part.before == "the"
		q.mayNamePerson = q.mayNamePerson || isName && (part.mayBePerson || !hasKind)
		for _, word := range words {
			ix.addWord(q, word, isName)
		}
	}
	telling := slices.DeleteFunc(slices.Clone(q.words), func(w queryWord) bool { return w.share < 1 })
	isDelete := func(m meaning) bool { return m.term == ix.words["delete"] }
	wantsPerson := said.asksWho
	for _, w := range telling {
		wantsPerson = wantsPerson || q.asks && !ix.isProminent(w.text) && namesRole(w.text)
		q.hasVerb = q.hasVerb || w.term != noTerm && ix.terms[w.term].isVerb
		q.many = q.many || isPlural(w.text)
		q.deletes = q.deletes || slices.ContainsFunc(w.meanings, isDelete)
		q.hasStrangeWord = q.hasStrangeWord || !ix.isProminent(w.text)
	}
	q.isTask = q.names || said.length >= shortestTask
	orders := !q.asks && len(q.words) > 0 && q.words[0].text == said.verb
	q.changes = orders && !ix.mayMeanReading(q.words[0])

	ix.addJoinedMeanings(q.words)
	if q.many {
		ix.addListMeanings(q.words)
	}
	// A noun that stands as the verb, as in "tag a task", asks for one to be made.
	if orders && !q.hasVerb {
		create := ix.interpret("create")
		create.share = impliedShare
		q.words = append(q.words, create)
		q.hasVerb = true
	}
	if wantsPerson {
		q.words = append(q.words, ix.anyPerson(inRecords))
	}
	if q.namesPerson {
		q.words = append(q.words, ix.anyPerson(inPath|inName))
	}
	if whole != nil && said.refersBack {
		ix.addNounsOf(whole, q)
	}
	for i := range q.words {
		q.words[i].idf = ix.idfOf(q.words[i])
	}
	return q
}

func (ix *Index) addWord(q *query, text string, inName bool) {
	repeated := slices.ContainsFunc(q.words, func(w queryWord) bool { return w.text == text })
	if repeated || len(q.words) >= maxQueryWords || len(text) > maxWordLength {
		return
	}
	if !inName && !isSmallTalk(text) {
		q.words = append(q.words, ix.interpret(text))
		return
	}
	// Such a word is neither a typo nor a synonym, but may still be just what a tool is called.
	if term := ix.lookUp(text); term != noTerm && ix.terms[term].isProminent {
		word := queryWord{text: text, term: term, share: asideShare}
		word.addMeaning(term, 1)
		q.words = append(q.words, word)
	}
}

// anyPerson returns an implied word for whatever the tools call a person, in some fields.
func (ix *Index) anyPerson(where fields) queryWord {
	word := queryWord{term: noTerm, share: personShare}
	for kind := range tokens(people) {
		if term := ix.lookUp(kind); term != noTerm {
			word.meanings = append(word.meanings, meaning{term: term, likeness: 1, only: where})
		}
	}
	return word
}

// addNounsOf lets a clause that says "it" have the other words of its query, less their verbs.
func (ix *Index) addNounsOf(whole, clause *query) {
	for _, word := range whole.words {
		isOwn := slices.ContainsFunc(clause.words, func(own queryWord) bool { return own.text == word.text })
		if !isOwn && word.share == 1 && word.term != noTerm && !ix.isAction(word.text) {
			word.share = impliedShare
			clause.words = append(clause.words, word)
			return
		}
	}
}

// isAction reports whether a word is a verb that says what a call does.
func (ix *Index) isAction(word string) bool {
	term := ix.lookUp(word)
	return term != noTerm && ix.terms[term].isAction
}

// clausesOf returns the steps of a query that orders several things, and none for any other.
func (ix *Index) clausesOf(said wording) (clauses []wording) {
	const mostClauses = 5
	start := 0
	for i := 1; i < len(said.spoken)-1 && len(clauses) < mostClauses-1; i++ {
		word := bare(said.spoken[i])
		isVerb := startsObject(bare(said.spoken[i+1])) && !isFiller(word) || ix.isAction(word)
		if isVerb && !isJoint(word) && endsClause(said.spoken[i-1]) && !hasCapital(said.spoken[i]) {
			clauses = append(clauses, readWording(strings.Join(said.spoken[start:i], " ")))
			start = i
		}
	}
	if len(clauses) == 0 || said.length < shortestTask {
		return nil
	}
	return append(clauses, readWording(strings.Join(said.spoken[start:], " ")))
}

func (ix *Index) isProminent(word string) bool {
	term := ix.lookUp(word)
	return term != noTerm && ix.terms[term].isProminent
}

// mayMeanReading reports whether a verb can mean one that tools which only read are described with.
func (ix *Index) mayMeanReading(verb queryWord) bool {
	return slices.ContainsFunc(verb.meanings, func(m meaning) bool { return ix.terms[m.term].describesRead })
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
	return idf * word.share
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
	word := queryWord{text: text, term: ix.lookUp(text), share: 1}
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
