package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

func saveCommand(env Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "save ID INPUT FILE",
		Short: "Save a file, or a value in base64, that is among a call's inputs",
		Long: `Save the decoded bytes of one of a call's inputs in a new FILE, with secrets masked.
INPUT is the name that "inbox show" gives after "Decoded", such as files/0.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 3 {
				return errors.New("give a call's ID, one of its inputs, and the FILE to make")
			}
			return nil
		},
	}
	return onWorkspace(cmd, env, func(inv *invocation) error {
		id, input, file := inv.args[0], inv.args[1], inv.args[2]
		contents, err := inv.Contents(inv.ctx, id)
		if err != nil {
			return err
		}
		content, err := contentNamed(contents, input)
		if err != nil {
			return err
		}
		if content.Damaged() {
			return errors.New("it is not text, and it holds a secret, so it cannot be saved")
		}
		if err := writeNewFile(file, content.Data); err != nil {
			return err
		}
		if content.Masked() {
			note(inv.Err, yellow, "[secret] hides a value in the file. The value itself is sent.")
		}
		sentence := fmt.Sprintf("Saved %s in %s.", count(len(content.Data), "byte", "bytes"), file)
		return showSentence(inv, map[string]string{"saved": file}, sentence)
	})
}

func contentNamed(contents []api.Content, input string) (api.Content, error) {
	if len(contents) == 0 {
		return api.Content{}, usageError("the call has no file, and no value in base64")
	}
	var names []string
	for _, c := range contents {
		names = append(names, c.Input())
	}
	i := slices.Index(names, input)
	if i < 0 {
		return api.Content{}, usageError("the call has no file %q; it has %s", input, visibleLine(strings.Join(names, ", ")))
	}
	return contents[i], nil
}

// writeNewFile never replaces a file, so an agent's bytes cannot land in one that is trusted or can be run.
func writeNewFile(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
