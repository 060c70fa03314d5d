package search

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// An offer says that a read's answer is likely to hold the ids of some records.
type offer struct {
	tool     int32
	noun     noun
	strength float32
}

// A reader is what is known of a read without its schema.
type reader struct {
	// words are those of its path, or else of its name.
	words []string
	// appeal is how good a source it is, whatever is needed.
	appeal float32
	// searches says that it finds records by their text.
	searches bool
	offers   []offer
}

// noteIdentified records which nouns the API has ids for, so that an input such as "customer" can be taken for one.
func (api *integration) noteIdentified(t *Tool) {
	api.size++
	var heads []string
	for _, place := range t.Places {
		api.uses[place.Parameter]++
		if of, key := api.splitKey(place.Parameter); place.InPath || isOpaqueKey(key) {
			heads = append(heads, of.head())
		}
	}
	segments := t.segments()
	for i := 1; i < len(segments); i++ {
		if segments[i].variable && !segments[i-1].variable {
			heads = append(heads, api.nounIn(segments[i-1].text).head())
		}
	}
	slices.Sort(heads)
	for _, head := range slices.Compact(heads) {
		if head != "" {
			api.identified[head]++
			api.mostIdentified = max(api.mostIdentified, api.identified[head])
		}
	}
	if owner, listed := api.listedUnder(segments); len(listed) == 2 && t.ReadOnly {
		api.joins[[2]string{listed[0], listed[1]}] = owner
	}
}

// listedUnder returns "user" and "team memberships" for /users/{id}/team_memberships.
func (v *vocabulary) listedUnder(segments []segment) (owner, listed noun) {
	last := len(segments) - 1
	if last < 2 || segments[last].variable || !segments[last-1].variable {
		return nil, nil
	}
	owner, _ = v.lastNoun(segments[:last])
	return owner, v.nounIn(segments[last].text)
}

// addOffers records what a read gives.
func (api *integration) addOffers(position int32, t *Tool) reader {
	var offers []offer
	add := func(n noun, strength float32) {
		isKnown := slices.ContainsFunc(offers, func(o offer) bool { return o.noun.head() == n.head() })
		if len(n) > 0 && !isKnown {
			offers = append(offers, offer{tool: position, noun: n, strength: strength})
		}
	}
	r := reader{words: api.wordsOf(t)}
	r.searches = slices.ContainsFunc(api.stems(t.FullName), isSearchingWord)
	single := false
	if t.TargetIsPath {
		single = api.offerByPath(position, t, &r, add)
	} else {
		add(api.resultNoun(t.Result), ownStrength)
	}
	subject, plural := api.nameNoun(t.FullName)
	if len(offers) == 0 {
		add(subject, ownStrength)
	}
	if !t.TargetIsPath {
		single = !plural && !r.searches && !strings.Contains(t.FullName, "list") && !strings.HasSuffix(t.Result, "Connection")
	}
	if !single {
		add(api.listedNoun(t.Summary), summaryStrength)
	}
	// One search for several kinds of record lists them as the values of an input.
	if r.searches {
		for _, in := range toolschema.Briefs(t.InputSchema) {
			for _, value := range in.Values {
				if of := api.nounIn(value); strings.HasSuffix(strings.ToLower(in.Name), "type") {
					add(of, ownStrength)
				}
			}
		}
	}
	for key, holdsRecords := range answerKeys(t.Answer) {
		of, suffix := api.splitKey(key)
		if isOpaqueKey(suffix) || holdsRecords {
			add(of, answerStrength)
		}
	}

	hasSearchText := slices.ContainsFunc(t.Places, func(p Place) bool { return takesSearchText(p.Parameter) })
	r.appeal = when(r.searches, searchAppeal) + when(hasSearchText, searchAppeal) -
		when(single, singlePenalty) - when(t.Deprecated, deprecatedPenalty)
	if single && t.place("id").Parameter != "" { // It wants the very id that it would give, though it may not insist.
		r.appeal -= singlePenalty
	}
	r.searches = hasSearchText
	r.offers = offers
	for _, o := range offers {
		api.offers[o.noun.head()] = append(api.offers[o.noun.head()], o)
	}
	for _, link := range t.Links {
		api.links[link] = append(api.links[link], position)
	}
	return r
}

// offerByPath adds the nouns that a path ends in, and reports whether the read gives one record only.
func (api *integration) offerByPath(position int32, t *Tool, r *reader, add func(noun, float32)) (single bool) {
	segments := t.segments()
	last, at := api.lastNoun(segments)
	if isCallerWord(last.head()) {
		add(noun{"user"}, ownStrength)
	}
	add(last, ownStrength)
	after := segments[at+1:]
	if slices.ContainsFunc(after, func(s segment) bool { return s.variable }) {
		return true
	}
	if at < 0 {
		return false
	}
	key := api.collectionKey(segments)
	api.collections[key] = append(api.collections[key], position)
	// The last word of /movies/popular names no record, and only says which movies.
	if at > 0 && !segments[at-1].variable && api.identified[last.head()] == 0 && !isPlural(segments[at].text) {
		add(api.nounIn(segments[at-1].text), selectionStrength)
	}
	add(last.modifiers(), mentionStrength)
	// Where there is /users/{id}/team_memberships, a membership joins the two, and /teams/{id}/memberships gives users.
	if owner, listed := api.listedUnder(segments); len(listed) == 1 {
		add(api.joins[[2]string{owner.head(), listed.head()}], mentionStrength)
	}
	saysMany := isPlural(segments[at].text) || len(api.listedNoun(t.Summary)) > 0 || strings.Contains(t.FullName, "list")
	return !saysMany && !r.searches
}

// resultNoun returns the records that a GraphQL type stands for: "issue" for IssueConnection.
func (v *vocabulary) resultNoun(result string) noun {
	for _, wrapper := range [...]string{"Connection", "Edge", "Payload", "Response"} {
		result = strings.TrimSuffix(result, wrapper)
	}
	return v.nounIn(result)
}

// nameNoun returns what a name such as "list-pets-for-owner" reads, and whether it is several.
func (v *vocabulary) nameNoun(name string) (of noun, plural bool) {
	name = strings.Replace(name, "search-for-", "search-", 1)
	for _, joint := range [...]string{"-by-", "-for-", "-of-", "-in-", "-from-", "-using-"} {
		name, _, _ = strings.Cut(name, joint)
	}
	return v.nounIn(name), isPlural(name)
}

// listedNoun returns the first plural after a summary's verb: "channel" for "Lists all channels in a team".
func (v *vocabulary) listedNoun(summary string) noun {
	words := strings.Fields(strings.ToLower(summary))
	for i := 1; i < len(words); i++ {
		switch word := strings.Trim(words[i], ".,"); {
		case slices.Contains([]string{"for", "in", "from", "to", "by", "with", "that", "about"}, word):
			return nil
		case isPlural(word) && !isFiller(word) && !strings.ContainsAny(word, "'’"):
			return v.nounIn(word)
		}
	}
	return nil
}

// answerKeys returns the keys in the sketch of an answer, each with whether it holds a list of objects.
func answerKeys(answer string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for rest := answer; ; {
			before, after, found := strings.Cut(rest, ": ")
			key := strings.TrimSuffix(before[strings.LastIndexAny(before, "{ ")+1:], "?")
			if !found || !yield(key, strings.HasPrefix(after, "[{") || strings.HasPrefix(after, "[object")) {
				return
			}
			rest = after
		}
	}
}

// keepStrongest bounds the offers of each noun, so that finding every tool's sources takes linear time.
func (api *integration) keepStrongest(readers []reader) {
	const mostOffers = 200
	promise := func(o offer) float32 {
		r := &readers[o.tool]
		return o.strength + r.appeal - strangeWordPenalty*float32(len(r.words))
	}
	for head, offers := range api.offers {
		if len(offers) > mostOffers {
			slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(promise(b), promise(a)) })
			api.offers[head] = offers[:mostOffers]
		}
	}
}

func when(holds bool, value float32) float32 {
	if holds {
		return value
	}
	return 0
}
