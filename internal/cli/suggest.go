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

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// spellingGap counts the edits between two names, whatever their case and dashes.
func spellingGap(a, b string) int {
	squash := strings.NewReplacer("-", "", "_", "")
	return levenshtein.ComputeDistance(squash.Replace(strings.ToLower(a)), squash.Replace(strings.ToLower(b)))
}

// suggest ends an error with the name that word could be a misspelling of, if there is one.
func suggest(word, prefix string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	near := slices.MinFunc(names, func(a, b string) int { return cmp.Compare(spellingGap(word, a), spellingGap(word, b)) })
	if spellingGap(word, near) > min(2, len(word)/2) {
		return ""
	}
	return "; did you mean " + prefix + near + "?"
}

func explainFlag(cmd *cobra.Command, err error) error {
	if cmd.HasParent() && cmd.HasSubCommands() && cmd.Args == nil { // the flag is of the command that was meant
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
	return fmt.Errorf("%s has no command %q%s", cmd.CommandPath(), args[0], cmp.Or(suggest(args[0], "", names), "; it has "+joinAnd(names)))
}

// unknownWord says what may have been meant by a first word that is nothing of ours.
func unknownWord(root *cobra.Command, word string, applied []api.Integration) error {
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
	return &usageOf{root.Name(), usageError("%q is neither a command nor an integration that has been applied%s", api.ShownURL(word), hint)}
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}
