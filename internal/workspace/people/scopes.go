package people

import (
	"slices"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// DescribeCaller says what a caller has, to follow a sentence about what it needs.
func DescribeCaller(c api.Caller) string {
	if c.Run != "" {
		return "the caller is a run"
	}
	return "the caller's has " + api.JoinScopes(c.Scopes, ", ")
}

// checkHasScopes refuses a caller who would give, or take away, a scope that it does not have.
func checkHasScopes(c api.Caller, scopes []api.Scope) error {
	lacking := slices.DeleteFunc(slices.Clone(scopes), c.Can)
	if len(lacking) == 0 {
		return nil
	}
	return api.Errorf(api.Forbidden, "a token cannot give or take away more than it has: this needs %s, and %s",
		api.JoinScopes(lacking, ", "), DescribeCaller(c))
}

// scopesHeldBy returns those of the scopes that c has.
func scopesHeldBy(c api.Caller, scopes []api.Scope) []api.Scope {
	return slices.DeleteFunc(slices.Clone(scopes), func(s api.Scope) bool { return !c.Can(s) })
}

// grantable returns the scopes that are asked for, in order and with read, if the caller may give them.
func grantable(c api.Caller, asked []api.Scope) ([]api.Scope, error) {
	known := api.Scopes()
	for _, scope := range asked {
		if !slices.Contains(known, scope) {
			return nil, api.Errorf(api.BadRequest, "%q is not a scope; they are %s", scope, api.JoinScopes(known, ", "))
		}
	}
	scopes := scopesHeldBy(api.Caller{Scopes: append(asked, api.ScopeRead)}, known)
	return scopes, checkHasScopes(c, scopes)
}

// manages reports whether the caller may act for a person.
func manages(by api.Caller, person string) bool {
	return person == by.Person || by.Can(api.ScopeAdmin) && by.Can(api.ScopeConfigure)
}
