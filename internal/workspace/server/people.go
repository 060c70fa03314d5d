package server

import (
	"context"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func (s *server) signIn(ctx context.Context, _ request, asked api.SignIn) (*api.SignedIn, error) {
	return s.people.SignIn(ctx, asked)
}

func (s *server) signOut(ctx context.Context, r request) (empty, error) {
	return empty{}, s.people.SignOut(ctx, r.Caller)
}

func (s *server) listTeams(ctx context.Context, r request) ([]api.Team, error) {
	return s.people.Teams(ctx, r.Caller)
}

func (s *server) setTeam(ctx context.Context, r request, team api.Team) (*api.Team, error) {
	team.Key = r.PathValue("key")
	return s.people.SetTeam(ctx, r.Caller, team, r.mustBeNew())
}

func (s *server) removeTeam(ctx context.Context, r request) (empty, error) {
	return empty{}, s.people.RemoveTeam(ctx, r.Caller, r.PathValue("key"))
}

func (s *server) listPeople(ctx context.Context, r request) ([]api.Person, error) {
	return s.Store.People(ctx, r.Team)
}

func (s *server) setPerson(ctx context.Context, r request, person api.Person) (*api.Person, error) {
	person.Name = r.PathValue("name")
	return s.people.SetPerson(ctx, r.Caller, person, r.mustBeNew())
}

func (s *server) removePerson(ctx context.Context, r request) (*api.RemovedPerson, error) {
	return s.people.RemovePerson(ctx, r.Caller, r.PathValue("name"))
}

func (s *server) createLink(ctx context.Context, r request) (*api.Token, error) {
	return s.people.CreateLink(ctx, r.Caller, r.PathValue("name"))
}

func (s *server) listTokens(ctx context.Context, r request) ([]api.Token, error) {
	return s.people.Tokens(ctx, r.Caller)
}

func (s *server) createToken(ctx context.Context, r request, asked api.NewToken) (*api.Token, error) {
	return s.people.CreateToken(ctx, r.Caller, asked)
}

func (s *server) revokeToken(ctx context.Context, r request) (empty, error) {
	return empty{}, s.people.RevokeToken(ctx, r.Caller, r.PathValue("id"))
}
