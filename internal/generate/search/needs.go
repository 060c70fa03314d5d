package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/toolschema"
)

// maxNeeds bounds the ids of one tool for which sources are sought.
const maxNeeds = 32

// A need is a required input that identifies a record.
type need struct {
	// input has a dot before each field, and parameter is its name as it is sent.
	input, parameter string
	// nouns holds what the record may be called: by the input's name, and by the path before it.
	nouns []noun
	// readable says that a person may well know the value, as they do a name.
	readable bool
	// isID says that its name ends in a word such as "id".
	isID bool
	// isBare says that its name is no more than that, so that its noun is a guess from the tool's name.
	isBare bool
	// common says that a great many tools need it, as they may an owner or a namespace.
	common bool
	// collection is the key of the path that would list such records. It is empty outside a path.
	collection string
	// context holds the words that say which such records are meant.
	context []string
	// held names the records whose ids the caller has by then.
	held []string
}

func (n *need) isOf(head string) bool {
	return slices.ContainsFunc(n.nouns, func(own noun) bool { return own.head() == head })
}

// key is the same for needs that have the same sources.
func (n *need) key() string {
	parts := []string{n.parameter, n.collection, strings.Join(n.context, " "), strings.Join(n.held, " ")}
	for _, of := range n.nouns {
		parts = append(parts, strings.Join(of, " "))
	}
	return strings.Join(parts, "\n")
}

// splitKey parts a name such as "pet_id" into a noun and a key. Either may be empty.
func (v *vocabulary) splitKey(name string) (of noun, key string) {
	of = v.stems(name)
	for isOpaqueKey(of.head()) || isReadableKey(of.head()) {
		key = of.head() // In "issueIdOrKey", the first is the surer.
		of = of.modifiers()
	}
	if head := asRecord(of.head()); len(of) > 0 && head != of.head() {
		of = append(slices.Clone(of.modifiers()), head)
	}
	return of, key
}

// needsOf lists the ids that a tool requires, those in its path first.
func (api *integration) needsOf(t *Tool) []need {
	briefs := toolschema.Briefs(t.InputSchema)
	var needs []need
	var held []string
	for i, s := range t.segments {
		if !s.variable {
			continue
		}
		n := api.pathNeed(t.segments[:i], s.text, t.Method)
		n.held = slices.Clip(held)
		for _, of := range n.nouns {
			held = append(held, of.head())
		}
		n.input = pathInput(t, briefs, s.text)
		if n.input != "" {
			needs = append(needs, n)
		}
	}
	add := func(input, parameter string) {
		if n, found := api.namedNeed(t, parameter); found && len(needs) < maxNeeds {
			n.input = input
			n.context = t.words
			n.held = held
			needs = append(needs, n)
		}
	}
	for _, in := range briefs {
		place := t.place(in.Name)
		if in.Required && in.Plain && !place.InPath {
			add(in.Name, cmp.Or(place.Parameter, in.Name))
		}
		for _, field := range in.Fields {
			if in.Required && field.Required && field.Plain {
				add(in.Name+"."+field.Name, api.qualified(in.Name, field.Name))
			}
		}
	}
	return withoutDoubled(needs)
}

// withoutDoubled drops a bare "id" that was taken for the very record which another input identifies.
// In DELETE /rooms/{room_id}/users, the ids are not those of rooms.
func withoutDoubled(needs []need) []need {
	isDoubled := func(n need) bool {
		isSame := func(other need) bool { return !other.isBare && other.isOf(n.nouns[0].head()) }
		return n.isBare && slices.ContainsFunc(needs, isSame)
	}
	if !slices.ContainsFunc(needs, isDoubled) {
		return needs
	}
	return slices.DeleteFunc(slices.Clone(needs), isDoubled)
}

// qualified returns "customer id" for the field "id" of "customer", and otherwise the field's own name.
func (api *integration) qualified(input, field string) string {
	owner, _ := api.splitKey(input)
	if of, key := api.splitKey(field); len(of) == 0 && isOpaqueKey(key) && api.identified[owner.head()] > 0 {
		return input + " " + field
	}
	return field
}

// pathInput returns the input that fills a path's variable, or "" if it is pinned or has a list of values.
func pathInput(t *Tool, briefs []toolschema.Brief, variable string) string {
	for _, place := range t.Places {
		if !place.InPath || place.Parameter != variable {
			continue
		}
		isFree := func(in toolschema.Brief) bool { return in.Name == place.Input && in.Plain }
		if toolschema.IsBlank(t.InputSchema) || slices.ContainsFunc(briefs, isFree) {
			return place.Input
		}
	}
	return ""
}

// pathNeed judges a path's variable by its name, and by the segments before it.
func (api *integration) pathNeed(before []segment, variable, method string) need {
	byName, key := api.splitKey(variable)
	byPath, at := api.lastNoun(before)
	n := need{parameter: variable, context: api.fixedWords(before)}
	api.judgeKey(&n, key)
	if len(byName) > 0 {
		n.nouns = append(n.nouns, byName)
	}
	// PUT /me/followings/{user_id} takes any user, and not one of the followings.
	start := len(before)
	for start > 0 && !before[start-1].variable {
		start--
	}
	// A key of an answer does not show that there are such records: it may be what these ones call their id.
	isRead := func(o offer) bool { return o.evidence != byAnswer }
	isOther := n.isID && slices.ContainsFunc(api.offers[byName.head()], isRead)
	isOther = isOther && !slices.Contains(byPath, byName.head())
	isOther = isOther && !slices.Contains(api.fixedWords(before[start:]), byName.head())
	// In /files/{file_id}/{format}, the id before has already said which file.
	if last := len(before) - 1; last > at {
		_, earlierKey := api.splitKey(before[last].text)
		isOther = isOther || isOpaqueKey(earlierKey)
	}
	if at < 0 || isOther && (method == "PUT" || method == "POST" || at < len(before)-1) {
		return n
	}
	n.collection = api.collectionKey(before[:at+1])
	if !isOther {
		n.nouns = append(n.nouns, byPath)
	}
	return n
}

// namedNeed judges an input outside the path by its name.
func (api *integration) namedNeed(t *Tool, name string) (need, bool) {
	of, key := api.splitKey(name)
	isBare := len(of) == 0
	creates := strings.Contains(t.FullName, "create")
	switch {
	case isBare && isOpaqueKey(key) && !creates:
		of = api.subjectOf(t)
	case isBare, creates && key == "name" && api.createdBy(t).head() == of.head(): // A new record's name is new.
		return need{}, false
	case !isOpaqueKey(key) && (isContent(of.head()) || api.identified[of.head()] == 0):
		return need{}, false
	}
	n := need{parameter: name, nouns: []noun{of}, isBare: isBare}
	api.judgeKey(&n, key)
	return n, true
}

// createdBy returns the records that a tool such as "create-table" or "teams-create" makes.
func (api *integration) createdBy(t *Tool) noun {
	before, after, _ := strings.Cut(nameSubject(t.FullName), "create")
	return api.nounIn(cmp.Or(after, before))
}

// subjectOf returns the longest run of words that some read gives, at the start of a tool's name or after its verb.
func (api *integration) subjectOf(t *Tool) noun {
	// The "info" of "calls-info" and of "users-info" is no kind of record.
	words := slices.DeleteFunc(slices.Clone(api.stems(t.FullName)), func(word string) bool { return word == "inform" })
	for start := range min(len(words), 2) {
		for end := len(words); end > start; end-- {
			run := words[start:end]
			isRun := func(o offer) bool { return o.evidence == byOwnNoun && slices.Equal(o.noun, run) }
			if slices.ContainsFunc(api.offers[run.head()], isRun) {
				return run
			}
		}
	}
	return nil
}

// judgeKey takes a bare noun that a quarter of the tools need for a name, and any other for an id.
func (api *integration) judgeKey(n *need, key string) {
	n.isID = isOpaqueKey(key)
	n.common = api.uses[n.parameter]*4 > api.size
	n.readable = isReadableKey(key) || key == "" && n.common
}
