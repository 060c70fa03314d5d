package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func diffCommand(Streams) *cobra.Command {
	return &cobra.Command{Use: "diff OLD NEW", Hidden: true, RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
