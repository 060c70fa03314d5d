package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func hooksCommand(env Env) *cobra.Command {
	list := subcommand{use: "list", short: "List hooks, and how each is keeping up", args: cobra.NoArgs, run: listHooks}
	remove := subcommand{
		use:   "remove KEY",
		short: "Remove a hook, with the events that it has yet to take",
		args:  oneArgument("KEY"),
		run:   removeHook,
	}
	deliver := &cobra.Command{
		Use:   "deliver",
		Short: "Post due events and finish slow listings, as the embedded workspace does in the background",
		Args:  cobra.NoArgs,
		RunE: withExitStatus(func(cmd *cobra.Command, _ []string) error {
			return env.workspaceSettings().CatchUp(cmd.Context())
		}),
	}
	example := `  spotlight hooks set audit --on tool.used --url https://audit.example/calls < secret.txt
  spotlight hooks set chat --on tool.waiting --as slack --url https://hooks.slack.com/services/...`
	return group("hooks", "Post each call to a URL, signed, or to Slack", example,
		setHookCommand(env), list.build(env), remove.build(env), deliver)
}

func removeHook(inv *invocation) error {
	if err := inv.RemoveHook(inv.ctx, inv.args[0]); err != nil {
		return err
	}
	return showRemoved(inv, "the hook")
}

func setHookCommand(env Env) *cobra.Command {
	var hook api.NewHook
	cmd := &cobra.Command{
		Use: "set KEY --url URL", Short: "Make or replace a hook", Args: oneArgument("KEY"),
		Long: `Make or replace a hook. Its signing secret is read from standard input, and can
never be read back. Make one with: echo "whsec_$(openssl rand -base64 32)"

The event tool.waiting is a call that has begun to wait for a person, tool.using one
that is about to be sent, and tool.used one that has been. A PATTERN is as a station
takes it, and also matches tools added later.

With --as slack, the URL is one of Slack's incoming webhooks, and no secret is read.
Such a hook is on tool.waiting unless --on names another event.`,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&hook.URL, "url", "", "post to this `URL`, over HTTPS or on loopback")
	flags.StringVar((*string)(&hook.On), "on", string(api.ToolUsed), "the `EVENT`: tool.waiting, tool.using or tool.used")
	flags.StringVar((*string)(&hook.As), "as", string(api.StandardFormat), "the `FORMAT`: standard or slack")
	flags.StringArrayVar(&hook.Match.Tools, "tool", nil, "only calls of tools that match this `PATTERN`; can be repeated")
	return onWorkspace(cmd, env, func(inv *invocation) (err error) {
		// The flags are checked first, so that no one types a secret in vain.
		if _, err := api.ParseHookURL(hook.URL); err != nil {
			return usageError("--url %w", err)
		}
		if err := api.CheckEvent(string(hook.On)); err != nil {
			return usageError("--on %w", err)
		}
		if err := api.CheckHookFormat(string(hook.As)); err != nil {
			return usageError("--as %w", err)
		}
		if hook.As == api.SlackFormat && !flags.Changed("on") {
			hook.On = api.ToolWaiting
		}
		if hook.As.Signed() {
			if hook.Secret, err = readHidden(inv.Env, "the secret's value"); err != nil {
				return err
			}
		}
		set, err := inv.PutHook(inv.ctx, inv.args[0], hook, false)
		if err != nil {
			return err
		}
		for _, pattern := range set.Unmatched {
			warn(inv.Err, "no tool matches %q yet", pattern)
		}
		sentence := fmt.Sprintf("The hook %s posts %s of %s to %s.", set.Key, set.On, hookTools(set), hookTarget(set))
		return showSentence(inv, set, sentence)
	})
}

func hookTarget(hook *api.Hook) string {
	if hook.As == api.SlackFormat {
		return hook.Origin + " as slack"
	}
	return hook.Origin
}

func hookTools(hook *api.Hook) string {
	if len(hook.Match.Tools) == 0 {
		return "every tool"
	}
	return someOf(hook.Match.Tools, 3)
}

func listHooks(inv *invocation) error {
	hooks, err := inv.Hooks(inv.ctx)
	if err != nil {
		return err
	}
	return show(inv, hooks, func(s *screen) {
		if len(hooks) == 0 {
			s.line("No hook is set; spotlight hooks set KEY --url URL sets one.")
			return
		}
		var rows [][]string
		for _, h := range hooks {
			d := h.Delivery
			rows = append(rows, []string{
				h.Key, string(h.On), hookTools(&h), hookTarget(&h),
				strconv.Itoa(d.Delivered), strconv.Itoa(d.Pending), strconv.Itoa(d.Dropped),
			})
		}
		s.grid([]string{"HOOK", "ON", "TOOLS", "TO", "DELIVERED", "PENDING", "DROPPED"}, rows)
		for _, h := range hooks {
			if d := h.Delivery; d.Stopped {
				s.paragraph(0, red, fmt.Sprintf("%s is stopped until it is set again: %s.", h.Key, d.Problem))
			} else if d.Problem != "" {
				s.paragraph(0, yellow, fmt.Sprintf("%s has failed since %s, and is due again at %s: %s.",
					h.Key, localTime(d.FailingSince), localTime(d.RetryAt), d.Problem))
			}
		}
	})
}
