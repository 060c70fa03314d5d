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

// isStated reports whether the word counts in full.
func (w *queryWord) isStated() bool { return w.share == 1 && w.text != "" }

func (w *queryWord) mayMean(term termID) bool {
	return slices.ContainsFunc(w.meanings, func(m meaning) bool { return m.term == term })
}

func (w *queryWord) addMeaning(term termID, likeness float32) {
	w.meanings = append(w.meanings, meaning{term: term, likeness: likeness})
}

// A query is what a person's words ask for.
type query struct {
	words []queryWord
	// names says that it speaks of a record by its name, so that the record's id must be found first.
	names bool
	// namesPerson says that the record is likely to be a person's, and mayNamePerson that it could be.
	namesPerson, mayNamePerson bool
	// asks says that it is a question, and changes that it is an order to change something.
	asks, changes bool
	// hasVerb, many and deletes say that it has a verb, a plural, and a word for deleting.
	hasVerb, many, deletes bool
	// isTask says that it may take several calls.
	isTask bool
	// hasStrangeWord says that it has a word which no tool is about, such as a field of a record.
	hasStrangeWord bool
}

// parse works out a query's distinct words, each with its meanings and its IDF, and what they ask for.
func (ix *Index) parse(said wording) *query {
	q := &query{asks: said.asks}
	for _, part := range said.parts {
		ix.addPart(q, part)
	}
	q.isTask = q.names || said.length >= shortestTask
	wantsPerson := said.asksWho
	for i := range q.words {
		w := &q.words[i]
		// "Which notes were added?" does not ask to add one.
		if q.asks && strings.HasSuffix(w.text, "ed") && w.mayMean(ix.words["create"]) {
			w.share = asideShare
		}
		if !w.isStated() {
			continue
		}
		isStrange := !ix.isProminent(w.text)
		q.hasStrangeWord = q.hasStrangeWord || isStrange
		q.hasVerb = q.hasVerb || w.term != noTerm && ix.terms[w.term].isVerb
		q.many = q.many || isPlural(w.text)
		q.deletes = q.deletes || w.mayMean(ix.words["delete"])
		wantsPerson = wantsPerson || q.asks && isStrange && namesRole(w.text)
	}
	ix.addJoinedMeanings(q.words)
	if q.many {
		ix.addListMeanings(q.words)
	}
	if !q.asks && len(q.words) > 0 && q.words[0].text == said.verb {
		ix.readOrder(q, bare(said.spoken[1]))
	}
	if wantsPerson {
		q.words = append(q.words, ix.anyPerson(inRecords))
	}
	if q.namesPerson {
		q.words = append(q.words, ix.anyPerson(inPath|inName))
	}
	for i := range q.words {
		q.words[i].idf = ix.idfOf(q.words[i])
	}
	return q
}

// addPart adds a run of words, and notes what it says if it is a name.
func (ix *Index) addPart(q *query, p part) {
	words := wordsIn(p.text)
	// "Create a Deployment" has a capital too, but only on a word that tools are about.
	isStrange := func(word string) bool { return !ix.isProminent(word) }
	isName := p.isName || p.mayBeName && slices.ContainsFunc(words, isStrange)
	for _, word := range words {
		ix.addWord(q, word, isName)
	}
	if !isName {
		return
	}
	isKind := func(word string) bool { return ix.isProminent(word) && !ix.isAction(word) }
	hasKind := p.isName || p.before == "the" || isKind(p.before) || isKind(p.after)
	q.names = true
	q.namesPerson = q.namesPerson || p.mayBePerson
	q.mayNamePerson = q.mayNamePerson || p.mayBePerson || !hasKind
}

// readOrder works out what a query wants whose first word stands as a verb, given the word after that.
func (ix *Index) readOrder(q *query, next string) {
	verb := &q.words[0]
	q.changes = !ix.mayMeanReading(*verb)
	// "Open a ticket" makes one, although "open" is also a state that an update can set.
	if verb.mayMean(ix.words["create"]) && !verb.mayMean(ix.words["update"]) {
		q.changes = q.changes || next == "a" || next == "an"
		for i := range verb.meanings {
			verb.meanings[i].ignored = inChanges
		}
	}
	// A noun that stands as the verb, as in "tag a task", asks for one to be made.
	if !q.hasVerb {
		create := ix.interpret("create")
		create.share = impliedShare
		q.words = append(q.words, create)
		q.hasVerb = true
	}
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
	word := queryWord{term: noTerm, share: 1}
	for kind := range tokens(people) {
		if term := ix.lookUp(kind); term != noTerm {
			word.meanings = append(word.meanings, meaning{term: term, likeness: 1, ignored: ^where})
		}
	}
	return word
}

// isAction reports whether a word is a verb that says what a call does.
func (ix *Index) isAction(word string) bool {
	term := ix.lookUp(word)
	return term != noTerm && ix.terms[term].isAction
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
