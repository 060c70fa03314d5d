package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/agent/runner"
	"github.com/spotlight-tools/spotlight/internal/workspace"
)

// storedProfileCommands are those of profile that need a workspace.
func storedProfileCommands(streams Streams) []*cobra.Command {
	remove := onWorkspace(&cobra.Command{Use: "remove KEY", Short: "Remove a profile that no station names", Args: oneArgument("KEY")}, streams, func(v *view) error {
		return showRemoved(v, "the profile", v.RemoveProfile(v.ctx, v.args[0]))
	})
	list := onWorkspace(&cobra.Command{Use: "list", Short: "List the team's profiles", Args: cobra.NoArgs}, streams, listProfiles)
	return []*cobra.Command{applyProfileCommand(streams), list, remove, permissionHookCommand(streams)}
}

func applyProfileCommand(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use: "apply FILE", Short: "Store a profile, for stations to name", Args: oneArgument("FILE"),
		Long: `Store a profile, in place of any with its key. Runs that have started keep theirs.

The key is --key, or the file's key, or else the file's name up to its first dot.`,
	}
	key := cmd.Flags().String("key", "", "store it under this `KEY`")
	return onWorkspace(cmd, streams, func(v *view) error {
		profile, err := readProfile(v.args[0], v.In)
		if err != nil {
			return err
		}
		name, _, _ := strings.Cut(strings.ToLower(filepath.Base(v.args[0])), ".")
		if profile.Key = cmp.Or(*key, profile.Key, name); profile.Key == "-" || profile.Key == "" {
			return usageError("give the profile a key, in the file or with --key")
		}
		// A team's id in Terraform is WORKSPACE/KEY.
		team := profile.TeamID[strings.LastIndex(profile.TeamID, "/")+1:]
		stored, err := v.InTeam(team).PutProfile(v.ctx, profile, false)
		if err != nil {
			return err
		}
		writeProfileWarnings(v.Err, stored.Warnings)
		return show(v, stored, func(s *screen) {
			s.paragraph(0, "", "Stored the profile "+stored.Key+". A station names it with: spotlight stations set KEY --profile "+stored.Key)
		})
	})
}

func listProfiles(v *view) error {
	profiles, err := v.Profiles(v.ctx)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, p := range profiles {
		row := []string{p.Key}
		for _, n := range []int{len(p.Permissions.Allow), len(p.Permissions.Ask), len(p.Permissions.Deny), len(p.MCPServers), len(p.Warnings)} {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	return show(v, profiles, func(s *screen) { s.grid([]string{"PROFILE", "ALLOW", "ASK", "DENY", "SERVERS", "WARNINGS"}, rows) })
}

// permissionHookCommand fails only with the status of wrong usage, 2, since a harness runs the tool after any other.
func permissionHookCommand(streams Streams) *cobra.Command {
	var hook runner.Hook
	cmd := &cobra.Command{
		Use: "hook HARNESS", Short: "Answer a harness's permission hook; a run's settings call it", Args: oneArgument("HARNESS"),
		Long: `Read a request of claude-code or codex on standard input, and answer it by the run's
profile. One that an ask rule matches waits in the inbox. A failure denies it.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if hook.Patience <= 0 || hook.Patience > harness.HookTimeout {
				return usageError("--timeout must be above 0s, and at most %s", harness.HookTimeout)
			}
			settings := workspace.FromEnvironment()
			hook.URL, hook.Token, hook.Harness = settings.URL, settings.Token, harness.Name(args[0])
			if hook.Dir == "" {
				hook.Dir, _ = os.Getwd() // without it, no rule for the working directory matches
			}
			reply, err := hook.Answer(cmd.Context(), streams.In)
			if err == nil {
				_, err = streams.Out.Write(reply)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&hook.Dir, "dir", "", "the run's working `DIRECTORY` (default: this one)")
	cmd.Flags().DurationVar(&hook.Patience, "timeout", harness.HookTimeout, "deny a request that no one has decided after this `TIME`")
	return cmd
}
