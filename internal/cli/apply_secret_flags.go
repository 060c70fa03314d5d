package cli

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// secretFlags are the flags with which apply signs an integration in.
type secretFlags struct {
	names, schemes, hosts []string
	user, prefix          string
	// prefixGiven tells an empty --prefix, which takes a prefix away, from none.
	prefixGiven bool
}

func (f *secretFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.names, "secret", nil, "sign in with the secret of this `NAME`")
	flags.StringArrayVar(&f.schemes, "scheme", nil, "send the secret as this `SCHEME` says")
	flags.StringVar(&f.user, "user", "", "send it by HTTP Basic, as the password of this `USER`")
	flags.StringVar(&f.prefix, "prefix", "", "put this `TEXT` before the secret")
	flags.StringArrayVar(&f.hosts, "host", nil, "let the secret go to this `HOST`")
}

func (f *secretFlags) saysPlace() bool { return len(f.schemes) > 0 || f.user != "" || f.prefixGiven }

func (f *secretFlags) check(sources int) error {
	for i, name := range f.names {
		f.names[i] = api.SecretName(name)
		if err := api.CheckSecretName(f.names[i]); err != nil {
			return usageError("--secret takes a name, and never the value: %w", err)
		}
	}
	switch {
	case len(f.names) == 0 && (f.saysPlace() || len(f.hosts) > 0):
		return usageError("--scheme, --user, --prefix and --host go with --secret NAME")
	case len(f.names) > 0 && sources > 1:
		return usageError("--secret is for one SOURCE at a time")
	case len(f.names) > 1 && len(f.schemes) > 0 && len(f.schemes) != len(f.names):
		return usageError("give each --secret its own --scheme, in the same order")
	case len(slices.Compact(slices.Sorted(slices.Values(f.names)))) < len(f.names):
		return usageError("to send one secret in two places, give --secret once and --scheme twice")
	}
	_, err := bindTo(f.hosts, integration.Binding{User: f.user})
	return err
}
