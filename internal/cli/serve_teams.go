package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func teamsCommand(service *workspace.Service, env Env) *cobra.Command {
	asOwner := func(cmd *cobra.Command, run func(inv *invocation) error) *cobra.Command {
		return withFormat(cmd, env, func(inv *invocation) error {
			settings := env.workspaceSettings()
			settings.Team = api.DefaultTeam // SPOTLIGHT_TEAM may name the team that is about to be made
			owner, done, err := settings.Administer(inv.ctx, service.Database, api.Owner)
			if err != nil {
				return err
			}
			defer func() { _ = done() }() // every change is committed by now
			inv.Client = owner
			return run(inv)
		})
	}
	teams := &cobra.Command{
		Use:   "teams",
		Short: "List, add and remove teams, as the server's account",
		Example: `  spotlight serve teams
  spotlight serve teams add sales --name "Sales and billing"
  SPOTLIGHT_TEAM=sales spotlight people add ann --scope approve`,
		Args: cobra.NoArgs,
	}
	list := &cobra.Command{Use: "list", Short: "List the teams", Args: cobra.NoArgs}
	add := &cobra.Command{Use: "add KEY", Short: "Add a team", Args: oneArgument("KEY")}
	name := add.Flags().String("name", "", "the `NAME` that people see (default: the key)")
	remove := &cobra.Command{
		Use:   "remove KEY",
		Short: "Remove a team that holds nothing but its journal, which is kept",
		Args:  oneArgument("KEY"),
	}
	teams.AddCommand(
		asOwner(list, listTeams),
		asOwner(add, func(inv *invocation) error { return addTeam(inv, *name) }),
		asOwner(remove, removeTeam),
	)
	return asOwner(teams, listTeams)
}

func listTeams(inv *invocation) error {
	teams, err := inv.Teams(inv.ctx)
	if err != nil {
		return err
	}
	return show(inv, teams, func(s *screen) {
		var rows [][]string
		for _, team := range teams {
			rows = append(rows, []string{team.Key, team.Name})
		}
		s.grid([]string{"TEAM", "NAME"}, rows)
	})
}

func addTeam(inv *invocation, name string) error {
	key := inv.args[0]
	if err := api.CheckKey(key); err != nil {
		return usageError("a team's key %w", err)
	}
	team, err := inv.PutTeam(inv.ctx, api.Team{Key: key, Name: name}, true)
	if err != nil {
		return err
	}
	return showSentence(inv, team, "Added the team "+key+". To act in it, set SPOTLIGHT_TEAM="+key+".")
}

func removeTeam(inv *invocation) error {
	key := inv.args[0]
	teams, err := inv.Teams(inv.ctx)
	if err != nil {
		return err
	}
	// The API takes a team that is not there as removed, which would hide a typing mistake.
	if !slices.ContainsFunc(teams, func(team api.Team) bool { return team.Key == key }) {
		return api.Errorf(api.NotFound, "no team has the key %q", key)
	}
	if err := inv.RemoveTeam(inv.ctx, key); err != nil {
		return err
	}
	return showRemoved(inv, "the team")
}
