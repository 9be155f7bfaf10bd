package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
)

type written struct {
	File string `json:"file"`
}

func newInit() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "init", Short: "Write a commented starting configuration", Args: noArguments,
		Long: "Write a commented starting configuration. It never replaces a file; --config - prints it.",
		RunE: func(command *cobra.Command, _ []string) error {
			if path == "-" {
				_, err := io.WriteString(command.OutOrStdout(), config.Starter)
				return err
			}
			if err := writeStarter(path); err != nil {
				return err
			}
			return output(command).Print(written{path}, fmt.Sprintf("Wrote %s. Edit it, then run: shortwire serve --config %[1]s", path))
		},
	}
	configFlag(command, &path)
	return command
}

func writeStarter(path string) error {
	// Only its owner may read it, as it will hold passwords.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name another file with --config", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(config.Starter)
	return errors.Join(err, file.Close())
}
