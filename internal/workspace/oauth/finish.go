package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spotlight-tools/spotlight/internal/guard/authserver"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/internal/workspace/store"
	"github.com/spotlight-tools/spotlight/internal/workspace/vault"
)

// Finishing is what [Keeper.Finish] needs.
type Finishing struct {
	Caller   api.Caller
	Callback api.Callback
	// Allow may refuse the caller the account, before anything is sent.
	Allow  func(store.Account) error
	Commit Commit
}

// Finish trades a callback for a grant. Only the caller who began the attempt can, and only once.
// It returns the account, and any older grant of it that could not be revoked.
func (k *Keeper) Finish(ctx context.Context, f Finishing) (store.Account, []api.Unrevoked, error) {
	secrets, err := k.Vault.Secrets(ctx, k.Store, f.Caller.Team)
	if err != nil {
		return store.Account{}, nil, err
	}
	c, signIn, err := k.resume(ctx, f)
	if err != nil {
		return store.Account{}, nil, err
	}
	revoked, revokeFailure := k.revokeFirst(ctx, c, &signIn.Grant, secrets)
	var older []api.Unrevoked
	if revoked {
		older = k.RevokeDropped(ctx, c.Account) // These had been waiting for that grant to go.
	}
	if err := k.exchange(ctx, c.Team, signIn, secrets, f.Callback.Code); err != nil {
		if revoked {
			err = fmt.Errorf("%w. The old grant has been revoked, which some services extend to a sign-in "+
				"that is under way; connect again", err)
		}
		return c.Account, nil, connectProblem(c.Integration, err)
	}
	c.ConnectedAt = k.Now().UTC().Truncate(time.Microsecond)
	c.Sealed, err = seal(k.Vault, &signIn.Grant, grantLabel(c)...)
	if err != nil {
		return c.Account, nil, err
	}
	err = k.Store.Atomically(ctx, c.Team, func(tx *store.Store) error {
		i, err := tx.Integration(ctx, c.Team, c.Integration)
		if errors.Is(err, store.ErrNotFound) || err == nil && i.Target() != c.Target {
			return api.Errorf(api.Conflict, "%s was changed while you signed in; connect again", c.Integration)
		}
		if err != nil {
			return err
		}
		if err := f.Commit(ctx, tx, c.Account); err != nil {
			return err
		}
		return tx.PutConnection(ctx, c)
	})
	if err != nil {
		return c.Account, nil, cmp.Or(k.discard(ctx, c), err)
	}

	unrevoked := k.RevokeDropped(ctx, c.Account)
	for i, u := range unrevoked {
		if revokeFailure != nil && u.Next == api.RevokeWithConnection {
			unrevoked[i].Problem = revokeFailure.Error() + "; " + u.Problem
		}
	}
	return c.Account, append(older, unrevoked...), nil
}

// resume takes the attempt that a callback answers, and returns the connection that it is to become.
func (k *Keeper) resume(ctx context.Context, f Finishing) (*store.Connection, *pendingSignIn, error) {
	row := attemptOf(f.Caller, f.Callback.State)
	err := k.Store.TakeAttempt(ctx, row, k.Now())
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil, api.Errorf(api.NotFound,
			"this sign-in has been used, has expired, or was begun somewhere else; connect again")
	}
	if err != nil {
		return nil, nil, err
	}
	signIn, err := open[pendingSignIn](k.Vault, row.Sealed, attemptLabel(row)...)
	if err != nil {
		return nil, nil, connectProblem(row.Integration, err)
	}
	if err := signIn.check(f.Callback); err != nil {
		if f.Callback.Error == "invalid_client" && signIn.checkIssuer(f.Callback) == nil {
			k.forgetClient(ctx, row.Team, &signIn.Grant)
		}
		return nil, nil, connectProblem(row.Integration, err)
	}
	c := &store.Connection{
		Account:     store.Account{Team: row.Team, Integration: row.Integration, Holder: signIn.Holder},
		Target:      signIn.Target,
		Wants:       signIn.Wants,
		ID:          rand.Text(),
		ConnectedBy: f.Caller.Person,
	}
	return c, signIn, f.Allow(c.Account)
}

// errDenied says that the person pressed Deny, or that the service does not let them agree.
var errDenied = errors.New("access was denied at the service")

// check refuses a callback that has no code to trade.
func (p *pendingSignIn) check(callback api.Callback) error {
	if err := p.checkIssuer(callback); err != nil {
		return err
	}
	said := strings.TrimSuffix(callback.Error+": "+callback.Description, ": ")
	switch {
	case callback.Error == "access_denied":
		return fmt.Errorf("%w, which said %.300q", errDenied, said)
	case callback.Error == "invalid_target" && p.Grant.Resource != "":
		return fmt.Errorf("the authorization server refused: %.300q. If it takes no resource, "+
			"set connection.oauth2.resource to none", said)
	case callback.Error != "":
		return fmt.Errorf("the authorization server refused: %.300q", said)
	case callback.Code == "":
		return errors.New("the callback has no code")
	}
	return nil
}

// checkIssuer follows RFC 9207: the code of another server must not go to this one, and its errors are not this one's.
func (p *pendingSignIn) checkIssuer(callback api.Callback) error {
	switch {
	case callback.Issuer == "" && p.SendsIssuer:
		return fmt.Errorf("the callback has no iss, which %s says that it sends", p.Issuer)
	case callback.Issuer != "" && p.Issuer != "" && !authserver.IsIssuer(p.Issuer, callback.Issuer):
		return fmt.Errorf("the callback's iss is %.200q, and the sign-in was begun at %s", callback.Issuer, p.Issuer)
	}
	return nil
}

// revokeFirst revokes the grant that a new one of the same client is about to replace, and reports whether
// it did. Afterwards would be too late: RFC 7009 lets a server end all of a user's tokens for a client at
// once, and some servers hand out the same refresh token again. If this fails, the old connection stays as
// it is until it is replaced.
func (k *Keeper) revokeFirst(
	ctx context.Context, next *store.Connection, coming *grant, secrets vault.Secrets,
) (bool, error) {
	c, err := k.Store.Connection(ctx, next.Account)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, errDatabase
	}
	g, err := k.grantOf(c)
	if err != nil {
		return false, err
	}
	if c.Target != next.Target || !g.sameClient(coming) || g.isExhausted(k.Now()) {
		return false, nil
	}
	others := k.liveGrants(ctx, c.Team, c.Account)
	if others.err != nil {
		return false, errDatabase
	}
	if others.share(g) {
		return false, nil
	}
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := k.revoke(limited, g, secrets); err != nil {
		return false, err
	}

	// The row stays, since it knows the scopes to ask for if this sign-in fails.
	c.Ended = "its grant was revoked for a new sign-in, which did not finish"
	c.Sealed, err = seal(k.Vault, &grant{Client: g.Client, Endpoint: g.Endpoint}, grantLabel(c)...)
	if err != nil || k.Store.Revoked(ctx, c, k.Now()) != nil {
		return true, errDatabase
	}
	return true, nil
}

// exchange trades a code for the tokens of p's grant.
func (k *Keeper) exchange(
	ctx context.Context, team string, p *pendingSignIn, secrets vault.Secrets, code string,
) error {
	form := url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {code},
		"redirect_uri":  {p.Redirect},
		"code_verifier": {p.Verifier},
	}
	err := k.redeem(ctx, &p.Grant, secrets, form)
	if !refusalIn(err).RefusesClient() {
		return err
	}
	k.forgetClient(ctx, team, &p.Grant)
	if name := p.Grant.Client.SecretName; name != "" {
		return fmt.Errorf("%w. Check clientId and the secret %s; if they are right, "+
			"set connection.oauth2.clientSecretIn to header or body, as the service asks", err, name)
	}
	return err
}
