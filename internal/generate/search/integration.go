package search

import (
	"cmp"
	"slices"
	"sync"
)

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

// count notes which nouns the API has ids for, so that an input such as "customer" can be taken for one.
func (api *integration) count(t *Tool) {
	api.size++
	var heads []string
	for _, place := range t.Places {
		api.uses[place.Parameter]++
		if of, key := api.splitKey(place.Parameter); place.InPath || isOpaqueKey(key) {
			heads = append(heads, of.head())
		}
	}
	for i := 1; i < len(t.segments); i++ {
		if t.segments[i].variable && !t.segments[i-1].variable {
			heads = append(heads, api.nounIn(t.segments[i-1].text).head())
		}
	}
	slices.Sort(heads)
	for _, head := range slices.Compact(heads) {
		if head != "" {
			api.identified[head]++
			api.mostIdentified = max(api.mostIdentified, api.identified[head])
		}
	}
	if owner, listed := api.listedUnder(t.segments); len(listed) == 2 && t.ReadOnly {
		api.joins[[2]string{listed[0], listed[1]}] = owner
	}
}

// addReader files what a tool gives.
func (api *integration) addReader(position int32, t *knownTool) {
	for _, o := range t.reader.offers {
		o.tool = position
		api.offers[o.noun.head()] = append(api.offers[o.noun.head()], o)
	}
	if key := t.reader.collection; key != "" && len(api.collections[key]) < maxOffers {
		api.collections[key] = append(api.collections[key], position)
	}
	for _, link := range t.Links {
		if t.givesIDs() && len(api.links[link]) < maxOffers {
			api.links[link] = append(api.links[link], position)
		}
	}
}

// maxOffers bounds the reads that are weighed for one id, so that finding every tool's sources takes linear time.
const maxOffers = 200

// keepStrongest drops the least promising offers of a noun that has too many.
func (ids *IDs) keepStrongest(api *integration) {
	promise := func(o offer) float32 {
		t := &ids.tools[o.tool]
		return o.evidence.strength() + t.reader.appeal - strangeWordPenalty*float32(len(t.words))
	}
	for head, offers := range api.offers {
		if len(offers) > maxOffers {
			slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(promise(b), promise(a)) })
			api.offers[head] = offers[:maxOffers]
		}
	}
}

// centrality says how much of its API is about the records that a tool takes or speaks of, from 0 to 1.
func (t *knownTool) centrality() float32 {
	api := t.api
	words := t.words
	segments := t.segments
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
