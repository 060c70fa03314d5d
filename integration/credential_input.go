package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/generate/document"
	"github.com/spotlight-tools/spotlight/internal/generate/schema"
	"github.com/spotlight-tools/spotlight/internal/generate/source"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// An inputSecret is a credential that fills one of a tool's inputs, such as a key in a path or a body.
//
// The input is pinned to [secret], and that is the request which is shown, approved and stored.
// Only [prepared.withInputSecrets] builds one that has the value.
type inputSecret struct {
	storedSecret
	input string
	place toolspec.Place
	value string
}

func (s *inputSecret) obtain(ctx context.Context, opts Options, to destination) error {
	var err error
	s.secret, err = opts.secretFor(ctx, s.name, to.url)
	if err != nil {
		return err
	}
	if s.secret.isPrivateKey() {
		return fmt.Errorf("%w: the secret %s fills an input, but %w", ErrNotAllowed, s.name, errKeyInRequest)
	}
	// An API may keep an input and show it to anyone, so a definition cannot take a key from the place it was given.
	for _, b := range s.secret.Bindings {
		namesInput := s.place.Name != "" && strings.EqualFold(b.Header+b.Query, s.place.Name)
		if b.matchesHost(to.url) && (b.namesOnlyHost() || namesInput) {
			s.value = b.sent(s.secret.Value)
			return nil
		}
	}
	return fmt.Errorf("%w: the secret %s has a place of its own, so it cannot fill the input %s; "+
		"store one that is bound to the host and nothing more", errBoundElsewhere, s.name, s.input)
}

// Authorize adds nothing, since the request has been built with the value.
func (s *inputSecret) Authorize(*http.Request) error { return nil }

func (s *inputSecret) mask(*http.Request) {}

// obtainInputSecrets obtains the secrets that fill a tool's inputs.
func (o *Options) obtainInputSecrets(ctx context.Context, tool *toolspec.Tool, to destination) (credentials, error) {
	var all credentials
	for _, input := range slices.Sorted(maps.Keys(tool.SecretInputs)) {
		s := &inputSecret{input: input, place: tool.Places()[input]}
		s.name = strings.TrimPrefix(tool.SecretInputs[input], secretPrefix)
		if err := s.obtain(ctx, *o, to); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// withInputSecrets returns the call with a request that holds the secrets' values. It is for sending, and no more.
func (p *prepared) withInputSecrets(ctx context.Context, set *toolspec.Set, all credentials) (*prepared, error) {
	if len(p.tool.SecretInputs) == 0 {
		return p, nil
	}
	tool := *p.tool
	tool.Pinned = map[string]json.RawMessage{}
	maps.Copy(tool.Pinned, p.tool.Pinned)
	for _, c := range all {
		if s, ok := c.(*inputSecret); ok {
			tool.Pinned[s.input] = document.AppendString(nil, s.value)
		}
	}
	filled := *p
	filled.tool = &tool
	given, err := document.ParseValue("inputs", p.inputs)
	if err != nil {
		return nil, err
	}
	call, err := filled.callWithPins(set, given)
	if err == nil {
		filled.request, err = filled.newRequest(ctx, call)
	}
	if err != nil {
		return nil, fmt.Errorf("a secret cannot be sent in its input: %s", all.redactor().String(err.Error()))
	}
	filled.tool = p.tool
	return &filled, nil
}

// pinToSecret takes an input from the caller, and notes the secret that will fill it.
func (a *adjuster) pinToSecret(tool *toolspec.Tool, in source.Input, s setting) {
	types := in.Schema.Resolved().Types
	isSpelled := slices.Contains(
		[]toolspec.Location{toolspec.InPath, toolspec.InQuery, toolspec.InHeader, toolspec.InCookie}, in.Place.In)
	takesText := types == 0 || types&schema.String != 0
	if in.Place.File || in.Place.In == toolspec.InSelection || !takesText && !isSpelled {
		a.fail(s.path, "is text, which this input of the tool %s does not take", tool.Name)
	}
	if tool.Pinned == nil {
		tool.Pinned = map[string]json.RawMessage{}
	}
	if tool.SecretInputs == nil {
		tool.SecretInputs = map[string]string{}
	}
	tool.Pinned[in.Name] = document.AppendString(nil, redact.Mask)
	tool.SecretInputs[in.Name] = s.value
}

// warnOfUnfilledSecrets warns where an entry's secret fills no input of a tool, although its body may ask for the key.
func warnOfUnfilledSecrets(entries []*adjustment, draft *source.Draft) {
	for _, e := range entries {
		for name, change := range e.Inputs {
			if change.Secret == "" || findTarget(draft.Inputs, name, change).input >= 0 {
				continue
			}
			i := slices.IndexFunc(draft.Inputs, func(in source.Input) bool { return mayHold(in, name) })
			if i < 0 {
				continue
			}
			draft.Warnings = append(draft.Warnings, toolspec.Warning{
				Code: toolspec.CredentialInput,
				Message: fmt.Sprintf("%s does not fill %q here, since the body is the one input %q, "+
					"so a model may be asked for the key; exclude this tool, or write it by hand",
					change.Secret, name, draft.Inputs[i].Name),
			})
		}
	}
}

// mayHold reports whether an input is a whole body that has a field of this name, or text such as XML, which may.
func mayHold(in source.Input, name string) bool {
	if in.Place.In != toolspec.InWholeBody || in.Place.File {
		return false
	}
	_, exists := in.Schema.FieldPath(name)
	return exists || in.Schema.Resolved().Types&schema.String != 0
}
