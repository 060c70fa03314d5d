package search

// The likeness of two words says how far one is taken to mean the other. A word's likeness to itself is 1.
const (
	synonymLikeness = 0.9
	typoLikeness    = 0.85
	// relatedLikeness is for a loose synonym, a word with another ending, and a name's initials.
	relatedLikeness = 0.6
	// prefixLikeness is for a word that starts another.
	prefixLikeness = 0.5
	// unlikelyTypoLikeness is for the correction of a word that is known as it stands.
	unlikelyTypoLikeness = 0.5
	// sameMeaningLikeness is the least likeness at which a term counts as another way to say the word.
	sameMeaningLikeness = typoLikeness
)

// A word's score is its inverse document frequency (IDF),
// times the weight of the field where the tool has it.
const (
	nameWeight    = 1
	summaryWeight = 0.9
	pathWeight    = 0.65
	objectWeight  = 0.9
	methodWeight  = 0.75
	tagsWeight    = 0.5
	proseWeight   = 0.3
	inputsWeight  = 0.3
	changesWeight = 0.55
	recordsWeight = 0.6
	answerWeight  = 0.3
	// keywordsWeight makes up for the bonuses that a name earns and a keyword does not.
	keywordsWeight = 1.8
	// otherFieldsShare is how much the fields count that have the word too, beside the best one.
	otherFieldsShare = 0.05
	// adjacentShare is the share of their IDF that two words gain for being neighbours in the tool too.
	adjacentShare = 0.1
	// nameScore is for a search or a read by id, when the query has a name.
	nameScore = 1
	// exactNameScore puts a tool first when the query is its name or its ID.
	exactNameScore = 1000
)

// These adjust the IDF of a word.
const (
	// maxIDF caps the IDF of a query's word, and is the IDF of one that no tool has.
	maxIDF = 6
	// impliedShare is the share of its IDF that a word keeps if the query only suggests it.
	impliedShare = 0.5
	// asideShare is the share for small talk, and for a word of a record's name.
	asideShare = 0.25
	// passingMention is how much a tool counts towards a word's frequency if only its prose or inputs have it.
	passingMention = 0.25
)

// A tool's score is multiplied by 1 plus these bonuses.
const (
	// The coverage bonuses are earned in full when the query accounts for all of a heading.
	nameCoverageBonus    = 0.5
	summaryCoverageBonus = 0.4
	pathCoverageBonus    = 0.3
	// centralBonus is earned in full, in a task, by a tool for the records that most of its API is about.
	centralBonus = 0.2
	// shortNameBonus shrinks with the words in a name, so that of two tools that fit alike the shorter wins.
	shortNameBonus = 0.1
)

// Then it is multiplied by each of these factors that applies.
const (
	// readForChangeFactor is for a tool that only reads, when the query asks for a change.
	readForChangeFactor = 0.75
	// readWithoutVerbFactor is for a tool that only reads, when the query has no verb.
	readWithoutVerbFactor = 1.1
	// writeForQuestionFactor is for a tool that writes, when the query is a question.
	writeForQuestionFactor = 0.6
	// fetchFactor is for a read of one record, when a question has a word that no tool is about.
	fetchFactor = 1.4
	// listForQuestionFactor is for a list, when a short question has a plural.
	listForQuestionFactor = 1.5
	// setsFactor is for an update, when an order has a word for one of its inputs or their values.
	setsFactor = 1.3
	// unaskedDeleteFactor is for a tool that deletes, when the query does not ask for that.
	unaskedDeleteFactor = 0.9
	// sameNumberFactor is for a list when the query has a plural, and for any other tool when it has none.
	sameNumberFactor = 1.05
	deprecatedFactor = 0.9
)

// strength is what a read's score as the source of an id starts from.
func (e evidence) strength() float32 {
	return [...]float32{byOwnNoun: 6, bySummary: 5, bySelection: 4, byAnswer: 4, byMention: 4}[e]
}

// These take its place.
const (
	// collectionScore is for /pets, where /pets/{id} is needed.
	collectionScore = 9
	// linkScore is for a read that the description links to the tool. No guess reaches it.
	linkScore = 13
)

// These are added to that score, or taken from it.
const (
	// searchAppeal counts once for being named a search, and once for taking text to search for.
	searchAppeal = 0.75
	// singlePenalty is for a read of one record.
	singlePenalty     = 1.5
	deprecatedPenalty = 2
	// postedPenalty is for a search that is sent by POST, and so may wait for a person.
	postedPenalty = 2
	// lackingWordPenalty is for a read of comments where a review comment is needed.
	lackingWordPenalty = 3
	// otherKindPenalty is for the reverse.
	otherKindPenalty = 2
	// strangeWordPenalty is for each word of the read's path or name that has nothing to do with the need.
	strangeWordPenalty = 0.7
	// answerContextShare is how much of the above counts for an offer that rests on a key of the answer.
	answerContextShare = 0.05
	// detourPenalty is for each id that the read requires, and the caller does not hold.
	detourPenalty = 1.2
	// sharedIDBonus is for each that the caller does hold, and which therefore narrows the answer.
	sharedIDBonus = 0.1
)

// A source is named only if it has likelyScore, and is within likelyMargin of the best.
const (
	likelyScore  = 2.5
	likelyMargin = 2.9
	// mostSources bounds those that a search chooses among.
	mostSources = 24
)

// These put the first results in order.
const (
	// shortestTask is the number of words from which a query may take several calls.
	shortestTask = 7
	// plannedResults is how many results are chosen one by one, and plannedAmong how many matches they come from.
	plannedResults = 20
	plannedAmong   = 60
	// matchesOfStep is how many matches of each step of a task come before those of the whole.
	matchesOfStep = 2
	// answeredShare is how much a word of a task still counts once a result has answered it.
	answeredShare = 0.6
	// matchesWithSources is how many of a task's matches bring their sources.
	matchesWithSources = 4
	// relevanceBonus is what a source gains in score by being the best match for the query too.
	relevanceBonus = 5
	// namedBonus is what one gains that searches, when the query has a name to search for.
	namedBonus = 2
)
