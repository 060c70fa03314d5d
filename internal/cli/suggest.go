package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spotlight-tools/spotlight/internal/guard/urls"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// editDistance counts the edits between two names, whatever their case and dashes.
func editDistance(a, b string) int {
	squash := strings.NewReplacer("-", "", "_", "")
	return levenshtein.ComputeDistance(squash.Replace(strings.ToLower(a)), squash.Replace(strings.ToLower(b)))
}

// suggest returns "; did you mean ...?" for the name that word could be a misspelling of, or "" if there is none.
func suggest(word, prefix string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	near := slices.MinFunc(names, func(a, b string) int {
		return cmp.Compare(editDistance(word, a), editDistance(word, b))
	})
	if editDistance(word, near) > min(2, len(word)/2) {
		return ""
	}
	return "; did you mean " + prefix + near + "?"
}

// explainFlag adds a suggestion to cobra's error about a flag.
func explainFlag(cmd *cobra.Command, err error) error {
	if cmd.HasParent() && cmd.HasSubCommands() && cmd.Args == nil {
		// The real mistake is a missing or misspelled subcommand, to which the flag belongs.
		return needsCommand(cmd, cmd.Flags().Args())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return fmt.Errorf("%w%s", err, suggest(unknown.GetSpecifiedName(), "--", names))
}

func commandNames(parent *cobra.Command) (names []string) {
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	return names
}

// needsCommand is the error of a command that only holds others.
func needsCommand(cmd *cobra.Command, args []string) error {
	names := commandNames(cmd)
	if len(args) == 0 {
		return errors.New("give one of " + joinAnd(names))
	}
	hint := cmp.Or(suggest(args[0], "", names), "; it has "+joinAnd(names))
	return fmt.Errorf("%s has no command %q%s", cmd.CommandPath(), args[0], hint)
}

// unknownCommandError says what may have been meant by a first word that is neither a command nor an integration.
func unknownCommandError(root *cobra.Command, word string, applied []api.Integration) error {
	var ids, holders []string
	for _, i := range applied {
		ids = append(ids, i.Integration)
	}
	for _, cmd := range root.Commands() {
		if slices.Contains(commandNames(cmd), word) {
			holders = append(holders, cmd.Name()+" "+word)
		}
	}
	hint := suggest(word, "", append(commandNames(root), ids...))
	switch {
	case word == "version":
		hint = "; did you mean --version?"
	case word == "call":
		hint = "; a call is spotlight INTEGRATION TOOL [--INPUT VALUE]..."
	case len(holders) > 0:
		hint = "; did you mean " + strings.Join(holders, " or ") + "?"
	case strings.Contains(word, "/") || isFile(word):
		hint = "; to read a source, put generate or apply before it"
	case hint != "":
	case len(ids) > 0:
		hint = "; the integrations are " + joinAnd(ids)
	default:
		hint = "; spotlight apply SOURCE adds one"
	}
	err := usageError("%q is neither a command nor an integration that has been applied%s", urls.ShownText(word), hint)
	return &otherCommandError{command: root.Name(), cause: err}
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}
