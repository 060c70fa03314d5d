package search

import (
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// An evidence is a reason to think that a read gives some records.
type evidence uint8

const (
	// byOwnNoun is for the records that its path, its type or its name is about.
	byOwnNoun evidence = iota
	// bySummary is for those that its summary says it lists.
	bySummary
	// bySelection is for a choice of them, such as the popular ones.
	bySelection
	// byAnswer is for those whose ids or lists are among the keys of its answer.
	byAnswer
	// byMention is for those that only narrow down its own, as in "workflow runs", or that its own are joined to.
	byMention
)

// An offer says that a read's answer is likely to hold the ids of some records.
type offer struct {
	// tool is set when the offer is filed in its integration.
	tool     int32
	noun     noun
	evidence evidence
}

// A reader is what a read gives.
type reader struct {
	offers []offer
	// collection is the key of its path, if that ends in no variable.
	collection string
	// appeal is how good a source it is, whatever is needed.
	appeal float32
	// searches says that it takes text to search for.
	searches bool
}

// offer adds a noun, unless the reader has one of that kind already.
func (r *reader) offer(n noun, why evidence) {
	isKnown := slices.ContainsFunc(r.offers, func(o offer) bool { return o.noun.head() == n.head() })
	if len(n) > 0 && !isKnown {
		r.offers = append(r.offers, offer{noun: n, evidence: why})
	}
}

// givesIDs reports whether a tool is a read, or a search that is sent by POST.
func (t *Tool) givesIDs() bool {
	if t.PassedOver || t.Method == http.MethodHead || t.Method == http.MethodOptions {
		return false
	}
	// Some APIs change data by GET, and no one should be sent there for an id.
	switch action, _, _ := strings.Cut(strings.TrimPrefix(t.FullName, "get-"), "-"); action {
	case "create", "add", "delete", "remove", "send":
		return false
	}
	verb, _, _ := strings.Cut(t.FullName, "-")
	isSearch := verb == "search" || verb == "list" && isPlural(nameSubject(t.FullName))
	isSearch = isSearch || strings.HasSuffix(t.Target, "/search") && verb != "create"
	return t.ReadOnly || t.Method == http.MethodPost && isSearch
}

// readerOf works out what a read gives, from the surest evidence to the least sure.
func (api *integration) readerOf(t *Tool) reader {
	r := reader{searches: slices.ContainsFunc(t.Places, func(p Place) bool { return takesSearchText(p.Parameter) })}
	isSearch := slices.ContainsFunc(api.stems(t.FullName), isSearchingWord)
	if isSearch {
		api.offerKinds(&r, t)
	}
	if t.TargetIsPath {
		api.offerByPath(&r, t)
	} else {
		r.offer(api.resultNoun(t.Result), byOwnNoun)
	}
	if subject := nameSubject(t.FullName); len(r.offers) == 0 || !t.TargetIsPath && isPlural(subject) {
		r.offer(api.nounIn(subject), byOwnNoun)
	}
	single := !isSearch && !api.readsSeveral(t, &r)
	if !single {
		r.offer(api.listedNoun(t.Summary), bySummary)
	}
	api.offerByAnswer(&r, t)

	r.appeal = when(isSearch, searchAppeal) + when(r.searches, searchAppeal)
	r.appeal -= when(!t.ReadOnly, postedPenalty) + when(single, singlePenalty) + when(t.Deprecated, deprecatedPenalty)
	// Such a read wants the very id that it would give, even if it does not insist.
	r.appeal -= when(single && t.place("id").Parameter != "", singlePenalty)
	return r
}

// offerKinds adds the nouns of one search for several kinds of record, which lists them as the values of an input.
func (api *integration) offerKinds(r *reader, t *Tool) {
	for _, in := range toolschema.Briefs(t.InputSchema) {
		if api.stems(in.Name).head() != "type" {
			continue
		}
		for _, value := range in.Values {
			if kind := api.nounIn(value); api.identified[kind.head()] > 0 {
				r.offer(kind, byOwnNoun)
			}
		}
	}
}

// offerByPath adds the nouns that a path ends in.
func (api *integration) offerByPath(r *reader, t *Tool) {
	last, at := api.lastNoun(t.segments)
	if isCallerWord(last.head()) {
		// /applications/me is the caller's application, and /auth/me is the caller.
		own, _ := api.lastNoun(t.segments[:at])
		if api.identified[own.head()] == 0 || slices.Contains(api.stems(people), own.head()) {
			own = noun{"user"}
		}
		r.offer(own, byOwnNoun)
	}
	r.offer(last, byOwnNoun)
	if at < 0 || slices.ContainsFunc(t.segments[at:], func(s segment) bool { return s.variable }) {
		return
	}
	r.collection = api.collectionKey(t.segments)
	// The last word of /articles/popular names no record, and only says which articles.
	if at > 0 && !t.segments[at-1].variable && api.identified[last.head()] == 0 && !isPlural(t.segments[at].text) {
		r.offer(api.nounIn(t.segments[at-1].text), bySelection)
	}
	r.offer(last.modifiers(), byMention)
	// Where there is /users/{id}/team_memberships, a membership joins the two, so /teams/{id}/memberships gives users.
	if owner, listed := api.listedUnder(t.segments); len(listed) == 1 {
		r.offer(api.joins[[2]string{owner.head(), listed.head()}], byMention)
	}
}

// offerByAnswer adds the records whose ids, or lists, are among the keys of an answer.
func (api *integration) offerByAnswer(r *reader, t *Tool) {
	for key, holdsRecords := range answerKeys(t.Answer) {
		if of, suffix := api.splitKey(key); holdsRecords || isOpaqueKey(suffix) {
			r.offer(of, byAnswer)
		}
	}
}

// readsSeveral reports whether a read gives a list.
func (api *integration) readsSeveral(t *Tool, r *reader) bool {
	if !t.TargetIsPath {
		return isPlural(nameSubject(t.FullName)) || isNamedList(t) || strings.HasSuffix(t.Result, "Connection")
	}
	if r.collection == "" {
		return false
	}
	_, at := api.lastNoun(t.segments)
	return isPlural(t.segments[at].text) || isNamedList(t) || len(api.listedNoun(t.Summary)) > 0
}

func isNamedList(t *Tool) bool { return slices.Contains(strings.Split(t.FullName, "-"), "list") }

// resultNoun returns the records that a GraphQL type stands for: "issue" for IssueConnection.
func (v *vocabulary) resultNoun(result string) noun {
	for _, wrapper := range [...]string{"Connection", "Edge", "Payload", "Response", "Results"} {
		result = strings.TrimSuffix(result, wrapper)
	}
	return v.nounIn(result)
}

// nameSubject returns the part of a name that says what is read: "list-pets" for "list-pets-for-owner".
func nameSubject(name string) string {
	name = strings.Replace(name, "search-for-", "search-", 1)
	for _, joint := range [...]string{"-by-", "-for-", "-of-", "-in-", "-from-", "-using-"} {
		name, _, _ = strings.Cut(name, joint)
	}
	return name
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

func when(holds bool, value float32) float32 {
	if holds {
		return value
	}
	return 0
}
