package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const scopesHelp = `Scopes
  read       see the configuration, and plan; every token has it
  call       call tools and start runs, and read those calls
  configure  change integrations and stations, and so what waits
  secrets    set and remove secrets
  approve    read and decide the team's calls
  admin      use the others in any team; with configure, manage teams and people`

func peopleCommand(env Env) *cobra.Command {
	add := putPersonCommand(env, "add", "Add a person to the team, and print their sign-in link")
	set := putPersonCommand(env, "set", "Change a person's scopes; their tokens lose any that they lose")
	list := subcommand{use: "list", short: "List the team's people", args: cobra.NoArgs, run: listPeople}
	remove := subcommand{
		use:   "remove NAME",
		short: "Remove a person, with their tokens and all that those made",
		args:  oneArgument("NAME"),
		run:   removePerson,
	}
	example := `  spotlight people add ann --scope approve`
	return group("people", "Add, list and remove those who can sign in to a server", example,
		add, set, list.build(env), linkCommand(env), remove.build(env))
}

const linkAdvice = "For a server elsewhere, set SPOTLIGHT_URL and SPOTLIGHT_TOKEN, " +
	"or run spotlight serve link under that server's account."

func linkCommand(env Env) *cobra.Command {
	link := subcommand{
		use:   "link [NAME]",
		short: "Print a new sign-in link, your own by default",
		args:  cobra.MaximumNArgs(1),
		run:   showLink,
	}.build(env)
	// Going on would make a new workspace, and a link that no server knows.
	link.PreRunE = withExitStatus(func(*cobra.Command, []string) error {
		if env.workspaceSettings().Unused() {
			return usageError("there is no workspace here, and no server is named. %s", linkAdvice)
		}
		return nil
	})
	return link
}

func removePerson(inv *invocation) error {
	removed, err := inv.RemovePerson(inv.ctx, inv.args[0])
	if err != nil {
		return err
	}
	err = showSentence(inv, removed, "Removed the person "+removed.Removed+".")
	if len(removed.SignedOut) > 0 {
		warn(inv.Err, "these people signed in with links that came from %s, and need new ones: %s",
			removed.Removed, strings.Join(removed.SignedOut, ", "))
	}
	return errors.Join(err, checkRevoked(inv.Err, removed.Unrevoked))
}

// scopeFlag gives cmd --scope, and returns the function that reads its values after parsing.
func scopeFlag(cmd *cobra.Command) func() ([]api.Scope, error) {
	cmd.Long = cmd.Short + ".\n\n" + scopesHelp
	words := cmd.Flags().StringSlice("scope", nil, "give this `SCOPE`; can be repeated")
	return func() (scopes []api.Scope, err error) {
		for _, word := range *words {
			scopes = append(scopes, api.Scope(strings.TrimSpace(word)))
		}
		if len(scopes) == 0 {
			err = usageError("give at least one --scope: %s", api.JoinScopes(api.Scopes(), " "))
		}
		return scopes, err
	}
}

func putPersonCommand(env Env, verb, short string) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME --scope SCOPE...", Short: short, Args: oneArgument("NAME")}
	asked := scopeFlag(cmd)
	return onWorkspace(cmd, env, func(inv *invocation) error {
		scopes, err := asked()
		if err != nil {
			return err
		}
		person, err := inv.PutPerson(inv.ctx, api.Person{Name: inv.args[0], Scopes: scopes}, verb == "add")
		if err != nil {
			return err
		}
		if verb == "add" {
			return printLink(inv, true)
		}
		return showSentence(inv, person, person.Name+" has the scopes: "+api.JoinScopes(person.Scopes, " "))
	})
}

func listPeople(inv *invocation) error {
	people, err := inv.People(inv.ctx)
	if err != nil {
		return err
	}
	return show(inv, people, func(s *screen) {
		var rows [][]string
		for _, p := range people {
			rows = append(rows, []string{p.Name, p.Team, api.JoinScopes(p.Scopes, " ")})
		}
		s.grid([]string{"PERSON", "TEAM", "SCOPES"}, rows)
	})
}

func showLink(inv *invocation) error { return printLink(inv, false) }

// printLink makes a sign-in link. It warns of what using the link ends, unless the person is new.
func printLink(inv *invocation, isNew bool) error {
	me, err := inv.Me(inv.ctx)
	if err != nil {
		return err
	}
	code, err := inv.Link(inv.ctx, argumentOr(inv.args, me.Person))
	if err != nil {
		return err
	}
	settings := inv.workspaceSettings()
	link := signInLink(settings.URL, code)
	if settings.Embedded() {
		note(inv.Err, dim, "This link works only on a server of the workspace in "+settings.Home+". "+linkAdvice)
	}
	if code.Person != me.Person && !isNew {
		note(inv.Err, dim, "Using it ends "+code.Person+"'s other tokens and runs, and disconnects their own accounts.")
	}
	return show(inv, map[string]string{"person": code.Person, "link": link}, func(s *screen) {
		s.paragraph(0, "", "This link signs "+code.Person+" in once, until "+localTime(code.ExpiresAt)+":")
		s.line(output.Printable(link))
	})
}

// signInLink returns the link for a code. If base is empty, the server is taken to be at the default address.
func signInLink(base string, code *api.Token) string {
	return api.SignInLink(cmp.Or(strings.TrimSuffix(base, "/"), "http://"+defaultAddress), code.Value)
}
