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
	// otherFieldsShare is how much the fields count that have the word too, beside the best one.
	otherFieldsShare = 0.05
	// adjacentShare is the share of their IDF that two words gain for being neighbours in the tool too.
	adjacentShare = 0.1
	// exactNameScore puts a tool first when the query is its name or its ID.
	exactNameScore = 1000
)

// These adjust the IDF of a word.
const (
	// maxIDF caps the IDF of a query's word, and is the IDF of one that no tool has.
	maxIDF = 6
	// impliedShare is the share of its IDF that a word keeps if the query only suggests it.
	impliedShare = 0.5
	// passingMention is how much a tool counts towards a word's frequency if only its prose or inputs have it.
	passingMention = 0.25
)

// A tool's score is multiplied by 1 plus these bonuses.
const (
	// The coverage bonuses are earned in full when the query accounts for all of a heading.
	nameCoverageBonus    = 0.5
	summaryCoverageBonus = 0.4
	pathCoverageBonus    = 0.3
	// shortNameBonus shrinks with the words in a name, so that of two tools that fit alike the shorter wins.
	shortNameBonus = 0.1
)

// Then it is multiplied by each of these factors that applies.
const (
	// readForChangeFactor is for a tool that only reads, when the query asks for a change.
	readForChangeFactor = 0.75
	// readWithoutVerbFactor is for a tool that only reads, when the query has no verb.
	readWithoutVerbFactor = 1.1
	// unaskedDeleteFactor is for a tool that deletes, when the query does not ask for that.
	unaskedDeleteFactor = 0.9
	// sameNumberFactor is for a list when the query has a plural, and for any other tool when it has none.
	sameNumberFactor = 1.05
	deprecatedFactor = 0.9
)
