package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/cli/requests"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

type checked struct {
	File   string       `json:"file"`
	Valid  bool         `json:"valid"`
	Faults model.Faults `json:"faults"`
}

func newCheck() *cobra.Command {
	var path, channel string
	sample := supplier.Message{Reference: "0123456789abcdef-1", Class: "transactional", Template: "TEMPLATE"}
	command := &cobra.Command{
		Use: "check", Short: "Report every fault of a configuration file", Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			cfg, referenced, err := config.LoadWithReferences(path)
			if err == nil && channel != "" {
				return printRequest(command, cfg, referenced, channel, &sample)
			}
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
	flags := command.Flags()
	flags.StringVar(&channel, "request", "", "print the request that this `channel` would make, with secrets masked, and send nothing")
	flags.StringVar(&sample.To, "to", "+8613800138000", "that request's `recipient`")
	flags.StringVar(&sample.From, "from", "10690001", "its `sender`")
	flags.StringVar(&sample.Text, "text", "【Shop】Your code is 123456", "its text")
	return command
}

func printRequest(command *cobra.Command, cfg *model.Config, referenced []string, name string, sample *supplier.Message) error {
	channel := cfg.ChannelNamed(name)
	if channel == nil {
		return fmt.Errorf("there is no channel %q", name)
	}
	request, err := requests.Preview(command.Context(), channel, sample, referenced)
	if err != nil {
		return err
	}
	return output(command).Print(struct {
		Request string `json:"request"`
	}{request}, request)
}
