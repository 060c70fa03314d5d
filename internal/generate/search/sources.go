package search

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// IDs knows which reads give the ids that tools require. It reads a tool's schema only when it is asked
// about that tool, or weighs it as a source. It is safe for concurrent use.
type IDs struct {
	tools []knownTool
}

// A knownTool is a tool with what has been worked out of it.
type knownTool struct {
	Tool
	api *integration
	// reader is zero for a tool that gives no ids.
	reader reader
	// needs is worked out when it is first wanted.
	needs     []need
	needsOnce sync.Once
}

// A source is a read that may give an id, and how sure that is.
type source struct {
	tool     int32
	score    float32
	evidence evidence
	// isNarrower says that it reads a special sort of such records, as /banned_users does.
	isNarrower bool
}

// Source names the reads, by position, that give the id which an input takes, the likeliest first.
type Source struct {
	Input string
	Tools []int
}

// NewIDs looks through count tools, which toolAt returns by position.
func NewIDs(count int, toolAt func(position int) Tool) *IDs {
	ids := &IDs{tools: make([]knownTool, count)}
	words := newVocabulary()
	parallel.Each(count, func(i int) {
		ids.tools[i].Tool = toolAt(i)
		words.split(&ids.tools[i].Tool)
	})
	integrations := map[string]*integration{}
	for i := range ids.tools {
		t := &ids.tools[i]
		if integrations[t.integration()] == nil {
			integrations[t.integration()] = newIntegration(words)
		}
		t.api = integrations[t.integration()]
		t.api.count(&t.Tool)
	}
	parallel.Each(count, func(i int) {
		t := &ids.tools[i]
		if t.givesIDs() {
			t.reader = t.api.readerOf(&t.Tool)
		}
	})
	for i := range ids.tools {
		ids.tools[i].api.addReader(int32(i), &ids.tools[i])
	}
	for _, api := range integrations {
		ids.keepStrongest(api)
	}
	return ids
}

// Sources returns the likely sources of each id that a tool requires, at most limit for each.
func (ids *IDs) Sources(position, limit int) []Source {
	var all []Source
	for _, n := range ids.needsAt(int32(position)) {
		found := Source{Input: n.input}
		for _, s := range likely(ids.sourcesOf(int32(position), &n)) {
			if len(found.Tools) < limit {
				found.Tools = append(found.Tools, int(s.tool))
			}
		}
		if len(found.Tools) > 0 {
			all = append(all, found)
		}
	}
	return all
}

// likely keeps the sources that are sure enough to tell a caller. A search can afford to offer the others.
func likely(ranked []source) []source {
	ranked = slices.DeleteFunc(ranked, func(s source) bool { return s.evidence == byMention || s.evidence == bySelection })
	if len(ranked) == 0 {
		return nil
	}
	best := ranked[0]
	ranked = slices.DeleteFunc(ranked, func(s source) bool {
		// A key of an answer is weak evidence beside a read that is about the records.
		isOutdone := s.evidence == byAnswer && best.evidence != byAnswer
		return isOutdone || s.score < max(likelyScore, best.score-likelyMargin)
	})
	if slices.ContainsFunc(ranked, func(s source) bool { return !s.isNarrower }) {
		return slices.DeleteFunc(ranked, func(s source) bool { return s.isNarrower })
	}
	return ranked
}

// finders ranks the reads that find records of one kind from nothing, in the integration of a tool.
func (ids *IDs) finders(beside int32, head string) []source {
	return ids.guessed(ids.tools[beside].api, &need{nouns: []noun{{head}}})
}

func (ids *IDs) needsAt(position int32) []need {
	own := &ids.tools[position]
	own.needsOnce.Do(func() { own.needs = own.api.needsOf(&own.Tool) })
	return own.needs
}

// sourcesOf ranks the reads that may meet one of a tool's needs. What the description links comes before any guess.
func (ids *IDs) sourcesOf(position int32, n *need) []source {
	own := &ids.tools[position]
	var sources []source
	for _, tool := range own.api.links[Link{Operation: own.Method + " " + own.Target, Parameter: n.parameter}] {
		sources = append(sources, source{tool: tool, score: linkScore})
	}
	sources = append(sources, ids.guessed(own.api, n)...)
	distinct := sources[:0]
	for _, s := range sources {
		if s.tool != position && !slices.ContainsFunc(distinct, func(kept source) bool { return kept.tool == s.tool }) {
			distinct = append(distinct, s)
		}
	}
	return distinct
}

// guessed ranks the reads that seem to meet a need. No one may change the result.
func (ids *IDs) guessed(api *integration, n *need) []source {
	key := n.key()
	if known, found := api.ranked.Load(key); found {
		return known.([]source)
	}
	best := map[int32]source{}
	for _, of := range n.nouns {
		for _, o := range api.offers[of.head()] {
			// An answer's team_id is no good for an input that may want the team's name.
			if o.evidence == byAnswer && !n.isID {
				continue
			}
			if score := ids.score(n, of, o); score > best[o.tool].score {
				isNarrower := o.evidence != byAnswer && ids.tools[o.tool].isNarrower(n, of)
				best[o.tool] = source{tool: o.tool, score: score, evidence: o.evidence, isNarrower: isNarrower}
			}
		}
	}
	for _, tool := range api.collections[n.collection] {
		if score := collectionScore + ids.tools[tool].reader.appeal - ids.detour(n, tool); score > 0 {
			best[tool] = source{tool: tool, score: score}
		}
	}
	sources := slices.Collect(maps.Values(best))
	slices.SortFunc(sources, func(a, b source) int { return cmp.Or(cmp.Compare(b.score, a.score), int(a.tool-b.tool)) })
	sources = slices.Clone(sources[:min(len(sources), mostSources)])
	api.ranked.Store(key, sources)
	return sources
}

// score says how well an offer meets a need for the records that a noun names.
func (ids *IDs) score(n *need, of noun, o offer) float32 {
	from := &ids.tools[o.tool]
	score := o.evidence.strength()
	for _, word := range of.modifiers() {
		score -= when(!slices.Contains(from.words, word) && !slices.Contains(o.noun, word), lackingWordPenalty)
	}
	for _, word := range o.noun.modifiers() {
		score -= when(!slices.Contains(n.context, word) && !slices.Contains(of, word), otherKindPenalty)
	}
	// The key of an answer says what it holds, whatever the read is about, so the rest only breaks ties.
	share := float32(1)
	if o.evidence == byAnswer {
		share = answerContextShare
	}
	score += share * (from.reader.appeal - distance(n, of, from.words))
	if score <= 0 {
		return 0
	}
	return score - ids.detour(n, o.tool)
}

// isNarrower reports whether a read has a word that the need lacks. The words of a path before
// a variable in its middle only say whose records they are.
func (t *knownTool) isNarrower(n *need, of noun) bool {
	words := t.words
	for i, s := range slices.Backward(t.segments) {
		if s.variable && i < len(t.segments)-1 {
			words = t.api.fixedWords(t.segments[i:])
			break
		}
	}
	return distance(n, of, words) > 0
}

// distance is the penalty for the words of a read that have nothing to do with a need.
func distance(n *need, of noun, words []string) (penalty float32) {
	for _, word := range words {
		isStrange := !slices.Contains(n.context, word) && !slices.Contains(of, word) && !isOwnerWord(word)
		penalty += when(isStrange, strangeWordPenalty)
	}
	// Each of /checkout/sessions and /billing/sessions/{id} has a word that the other lacks, so they are two kinds.
	isLacking := func(word string) bool { return !slices.Contains(words, word) }
	if n.collection != "" && penalty > 0 && slices.ContainsFunc(n.context, isLacking) {
		penalty += lackingWordPenalty
	}
	return penalty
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
