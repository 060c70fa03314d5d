package search

// Index holds the terms of some tools. It is safe for concurrent use.
type Index struct {
	ids     *IDs
	entries []entry
	terms   []term
	// stems and words lead to a term from its stem and from each of its spellings.
	stems, words map[string]termID
	// pairs has a term for each two terms that stand side by side in a name or a summary.
	pairs map[[2]termID]termID
}

// An entry is what ranking needs of a tool, beside its terms.
type entry struct {
	id   string
	name string
	// mass is the total mass of the terms in each heading.
	mass [headings]float32
	// initials holds the first byte of each word of the name.
	initials   string
	readOnly   bool
	deprecated bool
	lists      bool
	deletes    bool
	// fetches says that it reads one record by its id, and so gives fields that no description names.
	fetches bool
	// findsOne says that it fetches, or takes text to search for.
	findsOne   bool
	passedOver bool
	// centrality is between 0 and 1, and is higher the more of its API is about the records that it reads or takes.
	centrality float32
}

// A termID is a position in an index's terms.
type termID int32

const noTerm termID = -1

// A term is a stem, or a pair of them.
type term struct {
	postings []posting
	// idf is its inverse document frequency, which is higher the fewer tools have it.
	idf float32
	// mass is how much of a heading it accounts for.
	mass float32
	// meanings are the other terms that a query can mean by it.
	meanings []meaning
	// isVerb says that it can stand as a verb, and isAction that tools are named with it as one.
	isVerb, isAction bool
	// describesRead says that it starts the summary of a tool that only reads.
	describesRead bool
	// isProminent says that some tool has it outside its prose and its inputs.
	isProminent bool
}

// A meaning is a term that a word can stand for, and how likely that is.
type meaning struct {
	term     termID
	likeness float32
	// ignored holds the fields in which the term does not count.
	ignored fields
}

// A posting says that a tool has a term, and where.
type posting struct {
	tool   int32
	fields fields
}

// fields is a set of the places where a tool has a term.
type fields uint16

const (
	inName fields = 1 << iota
	inSummary
	inPath
	// inObject is the path's last fixed segment.
	inObject
	inMethod
	inTags
	inProse
	// inInputs is the name of an input or one of its values, and inChanges is that for a tool which updates.
	inInputs
	inChanges
	inKeywords
	// inRecords is a kind of record that a read gives, and inAnswer is any key of its answer.
	inRecords
	inAnswer
)

// The first three fields are a tool's headings, which a good query accounts for in full.
const (
	nameHeading = 0
	headings    = 3
)

func (f fields) hasHeading(heading int) bool { return f&(1<<heading) != 0 }

func (f fields) isProminent() bool { return f&^(inProse|inInputs|inChanges|inRecords|inAnswer) != 0 }

func (f fields) weight() float32 {
	weights := [...]float32{
		nameWeight, summaryWeight, pathWeight, objectWeight, methodWeight, tagsWeight, proseWeight, inputsWeight,
		changesWeight, keywordsWeight, recordsWeight, answerWeight,
	}
	// What a read gives mostly repeats its path, and must not lift it above a write with the same words.
	if f.isProminent() {
		f &^= inRecords | inAnswer
	}
	var best, sum float32
	for i, weight := range weights {
		if f&(1<<i) != 0 {
			best = max(best, weight)
			sum += weight
		}
	}
	return best + otherFieldsShare*(sum-best)
}

// pairOf returns the key of two terms, which is the same in either order.
func pairOf(a, b termID) [2]termID { return [2]termID{min(a, b), max(a, b)} }
