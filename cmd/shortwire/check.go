package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/model"
)

type checked struct {
	File   string       `json:"file"`
	Valid  bool         `json:"valid"`
	Faults model.Faults `json:"faults"`
}

func newCheck() *cobra.Command {
	var path string
	command := &cobra.Command{
		Use: "check", Short: "Report every fault of a configuration file", Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := config.Load(path)
			if err == nil {
				return output(command).Print(checked{File: path, Valid: true}, path+" is valid")
			}
			faults, ok := errors.AsType[model.Faults](err)
			if !ok {
				return err
			}
			if err := output(command).Print(checked{File: path, Faults: faults}, faults.Error()); err != nil {
				return err
			}
			return fmt.Errorf("%s has %s", path, printout.Count(len(faults), "fault"))
		},
	}
	configFlag(command, &path)
	return command
}
