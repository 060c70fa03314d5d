package search

import (
	"slices"
	"strings"
)

// A planner chooses the first results one by one, so that together they can do a whole task.
type planner struct {
	*ranking
	results []int
	gives   map[int][]string
	// best is the best match's score.
	best float32
	// unanswered holds how much each word of the query still counts, and strongest its best score in any match.
	unanswered, strongest []float32
}

// plan puts the matches of a query in the order in which they are shown, and adds their sources.
// If the query has several steps, the best match of each comes first.
func plan(whole *ranking, steps []*ranking) (results []int, gives map[int][]string) {
	if len(whole.matches) == 0 {
		return nil, nil
	}
	p := &planner{ranking: whole, gives: map[int][]string{}, best: whole.tallies[whole.matches[0]].score}
	candidates := slices.Clone(whole.matches[:min(len(whole.matches), plannedAmong)])
	for _, scores := range whole.byWord {
		var strongest float32
		for _, tool := range candidates {
			strongest = max(strongest, scores[tool])
		}
		p.unanswered = append(p.unanswered, 1)
		p.strongest = append(p.strongest, strongest)
	}
	p.addSteps(steps)
	for chosen := 0; len(candidates) > 0 && len(p.results) < plannedResults; chosen++ {
		next := p.bestOf(candidates)
		tool := candidates[next]
		candidates = slices.Delete(candidates, next, next+1)
		p.add(tool)
		if chosen == 0 || whole.query.isTask && chosen < matchesWithSources {
			p.addSources(tool, chosen == 0)
		}
		if whole.query.isTask && chosen == min(1, len(candidates)) {
			p.addFinders(tool)
		}
	}
	planned := p.results
	rest := slices.DeleteFunc(whole.matches, func(tool int) bool { return slices.Contains(planned, tool) })
	return append(planned, rest...), p.gives
}

// addSteps adds each step's best match with its sources, and then the second best of each.
func (p *planner) addSteps(steps []*ranking) {
	for place := range matchesOfStep {
		for _, step := range steps {
			if place >= len(step.matches) {
				continue
			}
			p.add(step.matches[place])
			if place == 0 {
				p.addSources(step.matches[0], false)
			}
		}
	}
}

// addFinders adds a way to find each kind of record that a task speaks of, where the results have none yet.
func (p *planner) addFinders(beside int) {
	api := p.ids.tools[beside].api
	var kinds []string
	for _, word := range p.query.words {
		if head := api.stems(word.text).head(); word.isStated() && api.identified[head] > 0 {
			kinds = append(kinds, head)
		}
	}
	if p.query.mayNamePerson {
		byUse := func(a, b string) int { return api.identified[a] - api.identified[b] }
		kinds = append(kinds, slices.MaxFunc(api.stems(people), byUse))
	}
	for _, kind := range kinds {
		finders := p.ids.finders(int32(beside), kind)
		isShown := func(s source) bool { return s.score >= byOwnNoun.strength() && slices.Contains(p.results, int(s.tool)) }
		if tool, found := p.chooseSource(finders); found && !slices.ContainsFunc(finders, isShown) {
			p.add(tool)
		}
	}
}

// bestOf returns the index of the candidate that best answers what the results so far do not.
func (p *planner) bestOf(candidates []int) (best int) {
	var most float32
	for i, tool := range candidates {
		var whole, left float32
		for w, scores := range p.byWord {
			whole += scores[tool]
			left += scores[tool] * p.unanswered[w]
		}
		worth := p.tallies[tool].score
		if whole > 0 {
			worth *= left / whole
		}
		if worth > most {
			best, most = i, worth
		}
	}
	return best
}

func (p *planner) add(tool int) {
	if slices.Contains(p.results, tool) {
		return
	}
	p.results = append(p.results, tool)
	// A short query asks for one thing, so its second result should be the second best at the same.
	if !p.query.isTask {
		return
	}
	for w, scores := range p.byWord {
		if scores[tool] > 0 {
			p.unanswered[w] = min(p.unanswered[w], 1-(1-answeredShare)*min(1, scores[tool]/p.strongest[w]))
		}
	}
}

// addSources adds a source for each id that a tool requires, the innermost first.
func (p *planner) addSources(tool int, andTheirs bool) {
	for _, n := range slices.Backward(p.ids.needsAt(int32(tool))) {
		// Whoever asks for one call knows the names that it takes, and any caller knows those that most calls take.
		if n.readable && (n.common || !p.query.isTask) {
			continue
		}
		from, found := p.chooseSource(p.ids.sourcesOf(int32(tool), &n))
		if !found {
			continue
		}
		p.add(from)
		if name := n.input[strings.LastIndexByte(n.input, '.')+1:]; !slices.Contains(p.gives[from], name) {
			p.gives[from] = append(p.gives[from], name)
		}
		if andTheirs && p.query.isTask {
			p.addSources(from, false)
		}
	}
}

// chooseSource picks the source that suits the query: a search for a name, but the list of popular ones for "popular".
func (p *planner) chooseSource(sources []source) (tool int, found bool) {
	var most float32
	for _, s := range sources {
		if s.score < likelyScore {
			break
		}
		worth := s.score + relevanceBonus*p.tallies[s.tool].score/p.best
		worth += when(p.query.names && p.ids.tools[s.tool].reader.searches, namedBonus)
		if worth > most {
			tool, most = int(s.tool), worth
		}
	}
	return tool, most > 0
}
