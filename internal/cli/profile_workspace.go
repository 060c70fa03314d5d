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
)

// storedProfileCommands returns the subcommands of profile that need a workspace.
func storedProfileCommands(env Env) []*cobra.Command {
	list := subcommand{use: "list", short: "List the team's profiles", args: cobra.NoArgs, run: listProfiles}
	remove := subcommand{
		use:   "remove KEY",
		short: "Remove a profile that no station names",
		args:  oneArgument("KEY"),
		run:   removeProfile,
	}
	return []*cobra.Command{applyProfileCommand(env), list.build(env), remove.build(env), permissionHookCommand(env)}
}

func removeProfile(inv *invocation) error {
	if err := inv.RemoveProfile(inv.ctx, inv.args[0]); err != nil {
		return err
	}
	return showRemoved(inv, "the profile")
}

func applyProfileCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply FILE",
		Short: "Store a profile, for stations to name",
		Args:  oneArgument("FILE"),
		Long: `Store a profile, in place of any with its key. Runs that have started keep theirs.

The key is --key, or the file's key, or else the file's name up to its first dot.`,
	}
	key := cmd.Flags().String("key", "", "store it under this `KEY`")
	return onWorkspace(cmd, env, func(inv *invocation) error {
		profile, err := readProfile(inv.args[0], inv.In)
		if err != nil {
			return err
		}
		name, _, _ := strings.Cut(strings.ToLower(filepath.Base(inv.args[0])), ".")
		profile.Key = cmp.Or(*key, profile.Key, name)
		if profile.Key == "-" || profile.Key == "" {
			return usageError("give the profile a key, in the file or with --key")
		}
		// A team's id in Terraform is WORKSPACE/KEY.
		team := profile.TeamID[strings.LastIndex(profile.TeamID, "/")+1:]
		stored, err := inv.InTeam(team).PutProfile(inv.ctx, profile, false)
		if err != nil {
			return err
		}
		writeProfileWarnings(inv.Err, stored.Warnings)
		howToUse := "A station names it with: spotlight stations set KEY --profile " + stored.Key
		return showSentence(inv, stored, "Stored the profile "+stored.Key+". "+howToUse)
	})
}

func listProfiles(inv *invocation) error {
	profiles, err := inv.Profiles(inv.ctx)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, p := range profiles {
		row := []string{p.Key}
		rules := p.Permissions
		for _, n := range []int{len(rules.Allow), len(rules.Ask), len(rules.Deny), len(p.MCPServers), len(p.Warnings)} {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	return show(inv, profiles, func(s *screen) {
		s.grid([]string{"PROFILE", "ALLOW", "ASK", "DENY", "SERVERS", "WARNINGS"}, rows)
	})
}

// permissionHookCommand exits with status 2 on every failure. A harness takes that status as a
// denial, and would run the tool after any other.
func permissionHookCommand(env Env) *cobra.Command {
	var hook runner.Hook
	cmd := &cobra.Command{
		Use:   "hook HARNESS",
		Short: "Answer a harness's permission hook; a run's settings call it",
		Args:  oneArgument("HARNESS"),
		Long: `Read a request of claude-code or codex on standard input, and answer it by the run's
profile. One that an ask rule matches waits in the inbox. A failure denies it.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if hook.Timeout <= 0 || hook.Timeout > harness.HookTimeout {
				return usageError("--timeout must be above 0s, and at most %s", harness.HookTimeout)
			}
			settings := env.workspaceSettings()
			hook.URL = settings.URL
			hook.Token = settings.Token
			hook.Harness = harness.Name(args[0])
			if hook.Dir == "" {
				hook.Dir, _ = os.Getwd() // without it, no rule for the working directory matches
			}
			reply, err := hook.Answer(cmd.Context(), env.In)
			if err == nil {
				_, err = env.Out.Write(reply)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&hook.Dir, "dir", "", "the run's working `DIRECTORY` (default: this one)")
	cmd.Flags().DurationVar(&hook.Timeout, "timeout", harness.HookTimeout,
		"deny a request that no one has decided after this `TIME`")
	return cmd
}
