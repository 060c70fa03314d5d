package integration

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/spotlight-tools/spotlight/internal/generate/action"
	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/paging"
	"github.com/spotlight-tools/spotlight/internal/generate/rawjson"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// withNext returns a successful answer with what follows it. unhidden is its body as it came, if fields may have
// been hidden. The call is the one that was shown, so no secret is among its inputs.
func (p *prepared) withNext(ctx context.Context, set *toolspec.Set, a *Answer, unhidden []byte) *Answer {
	// Going on from a stream that was cut would skip the rest of it. An action may know its own next page.
	if a.Cut != "" || a.Status >= 300 || a.Next != nil {
		return a
	}
	next := p.nextOf(a, a.Body)
	// What is hidden must not come out as a cursor, and its absence must not pass for the end of the list.
	if unhidden != nil && !bytes.Equal(unhidden, a.Body) {
		switch truly := p.nextOf(a, unhidden); {
		case truly.Inputs == nil, bytes.Equal(truly.Inputs, next.Inputs):
			next = truly
		default:
			next = paging.Next{More: paging.Hidden}
		}
	}
	if next.Inputs != nil {
		_, err := prepare(ctx, set, p.tool.ID, next.Inputs)
		isRedacted := bytes.Count(next.Inputs, []byte(redact.Mask)) > bytes.Count(p.inputs, []byte(redact.Mask))
		if err != nil || isRedacted {
			next = paging.Next{More: paging.NoInput}
		}
	}
	paged := *a
	paged.setFollowing(next)
	return &paged
}

func (a *Answer) setFollowing(next paging.Next) {
	a.Next = next.Inputs
	a.More = next.More
	a.Certainty = string(next.Certainty)
	a.Repeats = string(next.Repeat)
}

func (a *Answer) following() paging.Next {
	return paging.Next{
		Inputs:    a.Next,
		More:      a.More,
		Certainty: paging.Certainty(a.Certainty),
		Repeat:    paging.Repeat(a.Repeats),
	}
}

func (p *prepared) nextOf(a *Answer, body []byte) paging.Next {
	body, _ = redact.Decode(a.ContentType, body)
	call := paging.Call{Schema: p.tool.InputSchema, Given: p.inputs, Reads: p.tool.ReadOnly}
	if a.HasBlocks() {
		call.Within = []string{"structuredContent"}
	}
	if reader := p.queryReader(); reader != nil {
		return p.nextOfQuery(reader, call, body)
	}
	call.Inputs = p.pagingInputs()
	if a.Status != 0 {
		call.URL = p.request.URL
	}
	return paging.Find(call, a.Header, body)
}

// nextOfQuery pages the one field that takes a position. The lists inside its records have paging of their own.
func (p *prepared) nextOfQuery(reader source.QueryReader, call paging.Call, body []byte) paging.Next {
	if !p.tool.ReadOnly {
		return paging.Next{}
	}
	query, err := reader.ReadQuery(document.BytesOf(p.request.Shown))
	if err != nil {
		return paging.Next{}
	}
	paged := slices.DeleteFunc(query.Fields, func(f source.QueryField) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(f.Arguments)), paging.Positions)
	})
	if len(paged) == 0 {
		return paging.Next{}
	}
	if len(paged) > 1 {
		return paging.OfSeveral(body)
	}
	call.Within = paged[0].Path
	for _, in := range p.pagingInputs() {
		if argument, passed := paged[0].Arguments[in.Wire]; passed {
			in.Value = rawjson.Get(query.Variables, in.Wire) // It may be the page size that was added.
			in.Wire = argument
			call.Inputs = append(call.Inputs, in)
		}
	}
	return paging.Find(call, nil, body)
}

// pagingInputs lists the tool's inputs by name, with the values that the call has for them.
func (p *prepared) pagingInputs() []paging.Input {
	places := p.places()
	given := map[string][]byte{}
	s := rawjson.Scan(p.inputs)
	for key := range s.Members() {
		given[string(rawjson.Text(key))] = s.Take()
	}
	inputs := make([]paging.Input, 0, len(places))
	for _, name := range slices.Sorted(maps.Keys(places)) {
		place := places[name]
		in := paging.Input{Name: name, Wire: place.Name, InQuery: place.In == toolspec.InQuery, Value: given[name]}
		if value, pinned := p.tool.Pinned[name]; pinned {
			in.Value = value
			in.Pinned = true
		}
		// A page in a path is as often a document's as a list's.
		if place.In != toolspec.InPath {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (p *prepared) places() map[string]toolspec.Place {
	if p.kind == nil {
		return handWrittenPlaces(p.tool)
	}
	return p.tool.Places()
}

// handWrittenPlaces says which parameter of the query each input of a hand-written tool is, if any.
func handWrittenPlaces(tool *toolspec.Tool) map[string]toolspec.Place {
	places := map[string]toolspec.Place{}
	inputs, _ := tool.Inputs() // The call has been checked against its schema.
	for _, in := range inputs {
		places[in.Name] = toolspec.Place{Name: in.Name}
	}
	if tool.Action == nil {
		return places
	}
	for parameter, value := range tool.Action.Request.Query {
		template, _ := action.Parse(string(rawjson.Text(value)))
		if name, only := template.Only(); only {
			places[name] = toolspec.Place{In: toolspec.InQuery, Name: parameter}
		}
	}
	return places
}
