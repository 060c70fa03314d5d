package search

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// IDs knows which reads give the ids that tools require. It reads a tool's schema only when it is asked
// about that tool, or weighs it as a source. It is safe for concurrent use.
type IDs struct {
	toolAt  func(position int) Tool
	readers []reader
	tools   []toolNeeds
}

// toolNeeds holds what is worked out for one tool when it is first needed.
type toolNeeds struct {
	api       *integration
	once      sync.Once
	operation string
	needs     []need
}

// An integration is the tools that can give ids to each other.
type integration struct {
	*vocabulary
	size int
	// uses counts the tools that have each parameter, and identified those that take the id of each noun.
	uses           map[string]int
	identified     map[string]int
	mostIdentified int
	// joins leads from "team" and "membership" to the records that have team memberships.
	joins map[[2]string]noun
	// These lead to reads: from the head of a noun, from the key of a path, and from a parameter.
	offers      map[string][]offer
	collections map[string][]int32
	links       map[Link][]int32
	// ranked remembers the sources of a path's variable, which all the tools below it share.
	ranked sync.Map
}

// A source is a read that may give an id, and how sure that is.
type source struct {
	tool  int32
	score float32
}

// Source names the reads, by position, that give the id which an input takes, the likeliest first.
type Source struct {
	Input string
	Tools []int
}

// NewIDs looks through count tools, which toolAt returns by position.
func NewIDs(count int, toolAt func(position int) Tool) *IDs {
	ids := &IDs{toolAt: toolAt, readers: make([]reader, count), tools: make([]toolNeeds, count)}
	words := newVocabulary()
	integrations := map[string]*integration{}
	reads := map[int]*Tool{}
	for i := range count {
		t := toolAt(i)
		api := integrations[t.integration()]
		if api == nil {
			api = newIntegration(words)
			integrations[t.integration()] = api
		}
		ids.tools[i].api = api
		api.noteIdentified(&t)
		if t.ReadOnly && !t.PassedOver && t.Method != "HEAD" && t.Method != "OPTIONS" {
			reads[i] = &t
		}
	}
	for i := range count {
		if t := reads[i]; t != nil {
			ids.readers[i] = ids.tools[i].api.addOffers(int32(i), t)
		}
	}
	for _, api := range integrations {
		api.keepStrongest(ids.readers)
	}
	return ids
}

func newIntegration(words *vocabulary) *integration {
	return &integration{
		vocabulary:  words,
		uses:        map[string]int{},
		identified:  map[string]int{},
		joins:       map[[2]string]noun{},
		offers:      map[string][]offer{},
		collections: map[string][]int32{},
		links:       map[Link][]int32{},
	}
}

// Sources returns the likely sources of each id that a tool requires, at most limit for each.
func (ids *IDs) Sources(position, limit int) []Source {
	var all []Source
	for _, n := range ids.needsAt(int32(position)) {
		found := Source{Input: n.input}
		ranked := ids.sourcesOf(int32(position), &n)
		for _, s := range ranked[:min(limit, len(ranked))] {
			if s.score >= max(likelyScore, ranked[0].score-likelyMargin) {
				found.Tools = append(found.Tools, int(s.tool))
			}
		}
		if len(found.Tools) > 0 {
			all = append(all, found)
		}
	}
	return all
}

// centrality says how much of its API is about the records that a tool takes or speaks of, from 0 to 1.
func (ids *IDs) centrality(position int32, t *Tool) float32 {
	api := ids.tools[position].api
	words := api.wordsOf(t)
	segments := t.segments()
	for i := len(segments) - 1; i >= 0; i-- {
		if segments[i].variable {
			innermost, _ := api.lastNoun(segments[:i])
			words = []string{innermost.head()}
			break
		}
	}
	for _, word := range words {
		if count := api.identified[word]; count > 0 {
			return float32(count) / float32(api.mostIdentified)
		}
	}
	return 0
}

// finders ranks the reads that find records of one kind from nothing, in the integration of a tool.
func (ids *IDs) finders(beside int32, head string) []source {
	return ids.guessed(ids.tools[beside].api, &need{nouns: []noun{{head}}})
}

func (ids *IDs) needsAt(position int32) []need {
	own := &ids.tools[position]
	own.once.Do(func() {
		t := ids.toolAt(int(position))
		own.operation = t.Method + " " + t.Target
		own.needs = own.api.needsOf(&t)
	})
	return own.needs
}

// sourcesOf ranks the reads that may meet one of a tool's needs. What the description links comes before any guess.
func (ids *IDs) sourcesOf(position int32, n *need) []source {
	own := &ids.tools[position]
	var sources []source
	for _, tool := range own.api.links[Link{Operation: own.operation, Parameter: n.parameter}] {
		sources = append(sources, source{tool: tool, score: linkScore})
	}
	sources = append(sources, ids.guessed(own.api, n)...)
	seen := map[int32]bool{position: true}
	return slices.DeleteFunc(sources, func(s source) bool {
		repeated := seen[s.tool]
		seen[s.tool] = true
		return repeated
	})
}

func (ids *IDs) guessed(api *integration, n *need) []source {
	key := strings.Join(slices.Concat([]string{n.parameter, n.collection}, n.context, n.held, slices.Concat(n.nouns...)), " ")
	if known, found := api.ranked.Load(key); found {
		return known.([]source)
	}
	scores := map[int32]float32{}
	for _, of := range n.nouns {
		for _, o := range api.offers[of.head()] {
			scores[o.tool] = max(scores[o.tool], ids.score(n, of, o))
		}
	}
	for _, tool := range api.collections[n.collection] {
		scores[tool] = collectionScore + ids.readers[tool].appeal - ids.detour(n, tool)
	}
	var sources []source
	for tool, score := range scores {
		if score > 0 {
			sources = append(sources, source{tool: tool, score: score})
		}
	}
	slices.SortFunc(sources, func(a, b source) int { return cmp.Or(cmp.Compare(b.score, a.score), int(a.tool-b.tool)) })
	sources = slices.Clone(sources[:min(len(sources), mostSources)])
	api.ranked.Store(key, sources)
	return sources
}

// score says how well an offer meets a need for the records that a noun names.
func (ids *IDs) score(n *need, of noun, o offer) float32 {
	r := &ids.readers[o.tool]
	score := o.strength + r.appeal
	for _, word := range of.modifiers() {
		score -= when(!slices.Contains(r.words, word) && !slices.Contains(o.noun, word), lackingWordPenalty)
	}
	for _, word := range o.noun.modifiers() {
		score -= when(!slices.Contains(n.context, word) && !slices.Contains(of, word), otherKindPenalty)
	}
	isStrange := func(word string) bool {
		return !slices.Contains(n.context, word) && !slices.Contains(of, word) && !isOwnerWord(word)
	}
	for _, word := range r.words {
		score -= when(isStrange(word), strangeWordPenalty)
	}
	// Each of /checkout/sessions and /billing/sessions/{id} has a word that the other lacks, so they are two kinds.
	isLacking := func(word string) bool { return !slices.Contains(r.words, word) }
	if n.collection != "" && slices.ContainsFunc(r.words, isStrange) && slices.ContainsFunc(n.context, isLacking) {
		score -= lackingWordPenalty
	}
	if score <= 0 {
		return 0
	}
	return score - ids.detour(n, o.tool)
}

// detour is the penalty for the ids that a source requires itself, and that the caller does not hold.
func (ids *IDs) detour(n *need, tool int32) (penalty float32) {
	for _, own := range ids.needsAt(tool) {
		isHeld := slices.ContainsFunc(n.held, own.isOf)
		isSame := slices.ContainsFunc(n.nouns, func(of noun) bool { return own.isOf(of.head()) })
		switch {
		case isSame && own.readable && !n.readable:
			// It finds the id by a name.
		case isSame && (!isHeld || own.parameter == n.parameter):
			return linkScore
		case !isHeld:
			penalty += detourPenalty
		default:
			penalty -= sharedIDBonus
		}
	}
	return penalty
}
