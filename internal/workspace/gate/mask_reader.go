package gate

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// A secret that could be guessed is not masked in text that its reader chose. Otherwise
// the reader could write a million guesses, and see which of them comes back masked.

// setsSecrets reports whether a caller is trusted with the team's secrets. Such a
// caller has even the guessable ones masked in text that they chose themselves.
func setsSecrets(caller api.Caller) bool { return caller.Can(api.ScopeSecrets) }

// maskForAuthor widens the mask of a job whose caller wrote its inputs.
func (g *Gate) maskForAuthor(j *job) {
	if setsSecrets(j.caller) {
		j.mask = g.extendMask(j.mask, append(j.secrets.Guessable(), j.secrets.Values(j.tool.Head.Secrets...)...)...)
	}
}

// readerMasks are those of one reader of a team's calls.
type readerMasks struct {
	reader api.Caller
	// chosen is for text that the reader could have chosen, and others for the rest.
	chosen, others mask
}

// masksFor returns the masks of a team's secrets and grants, and of the reader's own grants.
func (g *Gate) masksFor(ctx context.Context, reader api.Caller) (readerMasks, error) {
	secrets, err := g.Vault.Secrets(ctx, g.Store, reader.Team)
	if err != nil {
		return readerMasks{}, err
	}
	grants, _, err := g.Accounts.Values(ctx, reader.Team, reader.Person, "")
	unguessable := g.extendMask(mask{}, append(secrets.Values(), grants...)...)
	return g.newReaderMasks(reader, unguessable, secrets), err
}

func (g *Gate) newReaderMasks(reader api.Caller, unguessable mask, secrets vault.Secrets) readerMasks {
	m := readerMasks{reader: reader, chosen: unguessable, others: g.extendMask(unguessable, secrets.Guessable()...)}
	if setsSecrets(reader) {
		m.chosen = m.others
	}
	return m
}

// forInputs returns the mask for a call's inputs, which the reader chose if they made the call or changed it.
func (m readerMasks) forInputs(c api.Call) mask {
	if c.Caller == m.reader.Person || c.DecidedBy == m.reader.Person && c.Decision == api.Edited {
		return m.chosen
	}
	return m.others
}

// call masks each part of a call according to who wrote it.
func (m readerMasks) call(c api.Call) api.Call {
	// Whoever chose the inputs that ran also chose all that followed from them.
	masked := m.forInputs(c).call(c)
	if c.Caller == m.reader.Person || c.DecidedBy != m.reader.Person {
		return masked
	}
	masked.Intent = m.others.text(c.Intent)
	masked.Asked = m.others.json(c.Asked)
	masked.Reason = m.chosen.text(c.Reason)
	return masked
}
