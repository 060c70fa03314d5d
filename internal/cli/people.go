package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/render/output"
	"github.com/spotlight-tools/spotlight/internal/workspace"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

const scopesHelp = `Scopes
  read       see the configuration, and plan; every token has it
  call       call tools and start runs, and read those calls
  configure  change integrations and stations, and so what waits
  secrets    set and remove secrets
  approve    read and decide the team's calls
  admin      use the others in any team; with configure, manage teams and people`

func peopleCommand(streams Streams) *cobra.Command {
	return group("people", "Add, list and remove those who can sign in to a server", `  spotlight people add ann --scope approve`,
		putPersonCommand(streams, "add", "Add a person to the team, and print their sign-in link"),
		putPersonCommand(streams, "set", "Change a person's scopes; their tokens lose any that they lose"),
		onWorkspace(&cobra.Command{Use: "list", Short: "List the team's people", Args: cobra.NoArgs}, streams, listPeople),
		onWorkspace(&cobra.Command{Use: "link [NAME]", Short: "Print a new sign-in link, your own by default", Args: cobra.MaximumNArgs(1)}, streams, showLink),
		onWorkspace(&cobra.Command{
			Use:   "remove NAME",
			Short: "Remove a person, with their tokens and all that those made",
			Args:  oneArgument("NAME"),
		}, streams, removePerson))
}

func removePerson(v *view) error {
	removed, err := v.RemovePerson(v.ctx, v.args[0])
	if err != nil {
		return err
	}
	err = show(v, removed, func(s *screen) { s.paragraph(0, "", "Removed the person "+removed.Removed+".") })
	if len(removed.SignedOut) > 0 {
		note(v.Err, yellow, "warning: these people signed in with links that came from "+removed.Removed+
			", and need new ones: "+strings.Join(removed.SignedOut, ", "))
	}
	return errors.Join(err, judgeRemoval(v.Err, removed.Unrevoked))
}

// scopeFlag gives cmd --scope, and returns what gives its values.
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

func putPersonCommand(streams Streams, verb, short string) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME --scope SCOPE...", Short: short, Args: oneArgument("NAME")}
	asked := scopeFlag(cmd)
	return onWorkspace(cmd, streams, func(v *view) error {
		scopes, err := asked()
		if err != nil {
			return err
		}
		person, err := v.PutPerson(v.ctx, api.Person{Name: v.args[0], Scopes: scopes}, verb == "add")
		if err != nil {
			return err
		} else if verb == "add" {
			return printLink(v, true)
		}
		return show(v, person, func(s *screen) {
			s.paragraph(0, "", person.Name+" has the scopes: "+api.JoinScopes(person.Scopes, " "))
		})
	})
}

func listPeople(v *view) error {
	people, err := v.People(v.ctx)
	if err != nil {
		return err
	}
	return show(v, people, func(s *screen) {
		var rows [][]string
		for _, p := range people {
			rows = append(rows, []string{p.Name, p.Team, api.JoinScopes(p.Scopes, " ")})
		}
		s.grid([]string{"PERSON", "TEAM", "SCOPES"}, rows)
	})
}

func showLink(v *view) error { return printLink(v, false) }

// printLink makes a link. A person who is new has nothing to lose by it.
func printLink(v *view, isNew bool) error {
	me, err := v.Me(v.ctx)
	if err != nil {
		return err
	}
	code, err := v.Link(v.ctx, append(v.args, me.Person)[0])
	if err != nil {
		return err
	}
	link := signInLink(workspace.FromEnvironment().URL, code)
	if code.Person != me.Person && !isNew {
		note(v.Err, dim, "Using it ends "+code.Person+"'s other tokens and runs, and disconnects their own accounts.")
	}
	return show(v, map[string]string{"person": code.Person, "link": link}, func(s *screen) {
		s.paragraph(0, "", "This link signs "+code.Person+" in once, until "+clock(code.ExpiresAt)+":")
		s.line(output.Printable(link))
	})
}

// signInLink takes a server that is not named to be at the default address.
func signInLink(base string, code *api.Token) string {
	return api.SignInLink(cmp.Or(strings.TrimSuffix(base, "/"), "http://"+defaultAddress), code.Value)
}
