package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/guard/redact"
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
	var hosts, tokensTo []string
	var where placeFlags
	cmd := &cobra.Command{
		Use:   "set NAME --host HOST",
		Short: "Store a secret, read from standard input",
		Long: `Store a secret, in place of any of that name. Its value is read from standard
input, and can never be read back. A definition uses it as secret.NAME.

HOST is name, name:port or *.domain, and can be repeated. The secret goes to no
other, and only over HTTPS or to loopback.

The value may be a private key, in PEM or in a service account's JSON file. That
signs for its hosts, and is never sent.`,
		Example: `  spotlight secrets set ACME_KEY --host api.acme.example --prefix 'Bearer '
  spotlight secrets set MAPS_KEY --host maps.example --query key < key.txt
  spotlight secrets set JIRA --host acme.atlassian.net --user ann@acme.example
  spotlight secrets set CLIENT --host login.example --tokens-to api.example
  spotlight secrets set CLIENT_KEY --host kube.internal < client.key`,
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
	cmd.Flags().StringArrayVar(&tokensTo, "tokens-to", nil, "send only its OAuth tokens to this `HOST`")
	where.register(cmd.Flags())
	return onWorkspace(cmd, env, func(inv *invocation) error {
		place, err := where.place(cmd.Flags())
		if err != nil {
			return err
		}
		bindings, err := bindTo(hosts, place)
		if err != nil {
			return err
		}
		forTokens, err := bindTo(tokensTo, integration.Binding{TokensOnly: true})
		if err != nil {
			return err
		}
		bindings = append(bindings, forTokens...)
		value, err := readHidden(inv.Env, "the secret's value")
		if err != nil {
			return err
		}
		set, err := inv.SetSecret(inv.ctx, secretName(inv), newSecret(value, bindings))
		if err != nil {
			return err
		}
		return showSentence(inv, set, setSentence(set))
	})
}

// secretName returns the name in the argument, which may also be spelled secret.NAME, as in a definition.
func secretName(inv *invocation) string { return api.SecretName(inv.args[0]) }

// placeFlags say where in a request a secret goes.
type placeFlags struct {
	binding integration.Binding
	cookie  string
}

func (f *placeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.binding.Header, "header", "", "the header's `NAME` (default Authorization)")
	flags.StringVar(&f.binding.Query, "query", "", "send it in the query parameter of this `NAME`")
	flags.StringVar(&f.cookie, "cookie", "", "send it in the cookie of this `NAME`")
	flags.StringVar(&f.binding.Prefix, "prefix", "", "put this `TEXT` before the value")
	flags.StringVar(&f.binding.User, "user", "", "send it by HTTP Basic, as the password of this `USER`")
	flags.BoolVar(&f.binding.Basic, "basic", false, "send it by HTTP Basic, as the user's name")
}

// place returns a binding that lacks only its host.
func (f *placeFlags) place(flags *pflag.FlagSet) (integration.Binding, error) {
	b := f.binding
	switch {
	case flags.Changed("user") && b.User == "":
		return b, usageError("--user needs a name; for an empty one, use --basic and start the value with a colon")
	case f.cookie == "":
		return b, nil
	case b.Header != "" || b.Query != "":
		return b, usageError("--cookie cannot go with --header or --query")
	case b.User != "" || b.Basic:
		return b, usageError("--cookie cannot go with --user or --basic")
	}
	return inCookie(f.cookie, b.Prefix)
}

func inCookie(name, prefix string) (integration.Binding, error) {
	if !httpguts.ValidHeaderFieldName(name) { // The two have the same grammar.
		return integration.Binding{}, usageError("a cookie's name cannot hold a space, = or ;")
	}
	return integration.Binding{Header: "Cookie", Prefix: name + "=" + prefix}, nil
}

// bindTo returns a binding for each host. It is called first, so that no one types a value in vain.
func bindTo(hosts []string, place integration.Binding) ([]integration.Binding, error) {
	var bindings []integration.Binding
	for _, host := range hosts {
		place.Host = host
		if err := place.Check(); err != nil {
			return nil, usageError("%w", err)
		}
		bindings = append(bindings, place)
	}
	return bindings, nil
}

// newSecret fits a value that was typed or piped to its bindings.
func newSecret(value string, bindings []integration.Binding) api.NewSecret {
	secret := api.NewSecret{Value: value}
	for _, b := range bindings {
		if b.HasPlace() && b.Query == "" && !b.TokensOnly { // With only a host, it must stay free to fill an input.
			b.Header = cmp.Or(b.Header, "Authorization")
		}
		secret.Bindings = append(secret.Bindings, b)
	}
	return secret.Trimmed()
}

func sentAs(b integration.Binding) string {
	header := headerOf(b)
	switch {
	case b.Query != "":
		return "?" + b.Query + "=" + b.Prefix + redact.Mask
	case b.User != "":
		return header + ": Basic " + b.User + ":" + redact.Mask
	case b.Basic:
		return header + ": Basic " + redact.Mask
	}
	return header + ": " + b.Prefix + redact.Mask
}

func setSentence(secret *api.Secret) string {
	sentence := "Set " + secret.Name + ". "
	ownHosts := joinAnd(boundHosts(secret.Bindings))
	apiHosts := tokenHosts(secret.Bindings)
	if len(apiHosts) > 0 {
		sentence += "Its tokens go to " + joinAnd(apiHosts) + ". "
	}
	switch {
	case secret.PrivateKey:
		return sentence + "It is a private key, which signs for " + ownHosts + " and is never sent."
	case len(apiHosts) > 0: // The definition's grant says how a client's secret is sent.
		return sentence + "It goes to " + ownHosts + "."
	}
	return sentence + "It goes " + destinationText(secret.Bindings)
}

// destinationText says where a secret goes, as "to HOST as PLACE".
func destinationText(bindings []integration.Binding) string {
	var places []string
	for _, b := range bindings {
		if !b.TokensOnly && !slices.Contains(places, sentAs(b)) {
			places = append(places, sentAs(b))
		}
	}
	return "to " + joinAnd(boundHosts(bindings)) + " as " + joinAnd(places)
}

// boundHosts lists the hosts that a secret itself may go to.
func boundHosts(bindings []integration.Binding) []string { return hostsIn(bindings, false) }

// tokenHosts lists the hosts that get only a secret's tokens.
func tokenHosts(bindings []integration.Binding) []string { return hostsIn(bindings, true) }

func hostsIn(bindings []integration.Binding, tokensOnly bool) []string {
	var hosts []string
	for _, b := range bindings {
		if b.TokensOnly == tokensOnly && !slices.Contains(hosts, b.Host) {
			hosts = append(hosts, b.Host)
		}
	}
	return hosts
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
				rows = append(rows, []string{secret.Name, b.Host, secretSentAs(secret, b), strings.Join(usersOf(secret), ", ")})
			}
		}
		s.grid([]string{"NAME", "HOST", "SENT AS", "USED BY"}, rows)
	})
}

// secretSentAs says how a stored secret reaches the host of one of its bindings.
func secretSentAs(secret api.Secret, b integration.Binding) string {
	switch {
	case b.TokensOnly:
		return "never: only its tokens"
	case secret.PrivateKey:
		return "never: a private key"
	case secret.Indirect && !b.HasPlace():
		return "an input or a client secret"
	}
	return sentAs(b)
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
