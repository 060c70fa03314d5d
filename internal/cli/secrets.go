package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func secretsCommand(env Env) *cobra.Command {
	list := subcommand{use: "list", short: "List secrets, without their values", args: cobra.NoArgs, run: listSecrets}
	remove := subcommand{
		use:   "remove NAME",
		short: "Remove a secret that no integration uses",
		args:  oneArgument("NAME"),
		run:   removeSecret,
	}
	example := `  spotlight secrets set ACME_KEY --host api.acme.example --prefix 'Bearer '`
	return group("secrets", "Keep credentials, each bound to its hosts", example,
		setSecretCommand(env), list.build(env), remove.build(env))
}

func setSecretCommand(env Env) *cobra.Command {
	var hosts []string
	var binding integration.Binding
	cmd := &cobra.Command{
		Use:   "set NAME --host HOST",
		Short: "Store a secret, read from standard input",
		Long: `Store a secret, in place of any of that name. Its value is read from standard
input, and can never be read back. A definition uses it as secret.NAME.

HOST is name, name:port or *.domain, and can be repeated. The secret goes to no
other, and only over HTTPS or to loopback.`,
		Example: `  spotlight secrets set ACME_KEY --host api.acme.example --prefix 'Bearer '
  spotlight secrets set MAPS_KEY --host maps.example --query key < key.txt`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && strings.Contains(args[0], "=") {
				return errors.New("give the value on standard input, " +
					"where other programs and the shell's history cannot see it")
			}
			if len(hosts) == 0 {
				return errors.New("say with --host where the secret may go")
			}
			return oneArgument("NAME")(cmd, args)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVar(&hosts, "host", nil, "send it only to this `HOST`")
	cmd.Flags().StringVar(&binding.Header, "header", "", "the header's `NAME` (default Authorization)")
	cmd.Flags().StringVar(&binding.Query, "query", "", "send it in the query parameter of this `NAME`")
	cmd.Flags().StringVar(&binding.Prefix, "prefix", "", "put this `TEXT` before the value")
	return onWorkspace(cmd, env, func(inv *invocation) (err error) {
		var secret api.NewSecret
		if binding.Query == "" {
			binding.Header = cmp.Or(binding.Header, "Authorization")
		}
		for _, host := range hosts {
			binding.Host = host
			// The bindings are checked first, so that no one types a value in vain.
			if err := binding.Check(); err != nil {
				return usageError("%w", err)
			}
			secret.Bindings = append(secret.Bindings, binding)
		}
		secret.Value, err = readSecret(inv)
		if err != nil {
			return err
		}
		if binding.Query == "" { // a header cannot end in a space or a line break
			secret.Value = strings.TrimRight(secret.Value, " \t\r\n")
		}
		set, err := inv.SetSecret(inv.ctx, secretName(inv), secret)
		if err != nil {
			return err
		}
		return showSentence(inv, set, "Set "+set.Name+". It goes to "+joinAnd(hosts)+" as "+sentAs(binding))
	})
}

// secretName returns the name in the argument, which may also be spelled secret.NAME, as in a definition.
func secretName(inv *invocation) string { return api.SecretName(inv.args[0]) }

func readSecret(inv *invocation) (string, error) {
	var data []byte
	var err error
	if f, ok := inv.In.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		data, err = prompt(inv, f)
	} else {
		data, err = io.ReadAll(io.LimitReader(inv.In, 4*api.MaxSecret)) // enough for the workspace to refuse
	}
	if err != nil {
		return "", fmt.Errorf("the secret's value: %w", err)
	}
	value, err := decodeText(data)
	if err != nil || !utf8.ValidString(value) {
		return "", usageError("the secret's value is not text")
	}
	if line, ended := strings.CutSuffix(value, "\n"); ended {
		value = strings.TrimSuffix(line, "\r")
	}
	return value, nil
}

// prompt reads a line without showing it. In raw mode Ctrl-C is only a key, so the terminal is always put back.
func prompt(inv *invocation, tty *os.File) ([]byte, error) {
	before, err := term.MakeRaw(int(tty.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(int(tty.Fd()), before) }() // nothing more can be done
	console := struct {
		io.Reader
		io.Writer
	}{Reader: tty, Writer: inv.Err}
	line, err := term.NewTerminal(console, "").ReadPassword("Value (not shown): ")
	if errors.Is(err, io.EOF) {
		err = errors.New("none was given")
	}
	return []byte(line), err
}

func sentAs(b integration.Binding) string {
	if b.Query != "" {
		return "?" + b.Query + "=" + b.Prefix + "[secret]"
	}
	return cmp.Or(b.Header, "Authorization") + ": " + b.Prefix + "[secret]"
}

func listSecrets(inv *invocation) error {
	secrets, err := inv.Secrets(inv.ctx)
	if err != nil {
		return err
	}
	return show(inv, secrets, func(s *screen) {
		if len(secrets) == 0 {
			s.line("No secret is set; spotlight secrets set NAME --host HOST sets one.")
			return
		}
		var rows [][]string
		for _, secret := range secrets {
			for _, b := range secret.Bindings {
				rows = append(rows, []string{secret.Name, b.Host, sentAs(b), strings.Join(usersOf(secret), ", ")})
			}
		}
		s.grid([]string{"NAME", "HOST", "SENT AS", "USED BY"}, rows)
	})
}

func removeSecret(inv *invocation) error {
	name := secretName(inv)
	if err := inv.RemoveSecret(inv.ctx, name); err != nil {
		return err
	}
	return showSentence(inv, map[string]string{"removed": name}, "Removed "+name+".")
}

func usersOf(secret api.Secret) []string {
	users := secret.UsedBy
	for _, key := range secret.Profiles {
		users = append(users, "the profile "+key)
	}
	return users
}
