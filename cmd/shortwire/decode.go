package main

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/pdudump"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
)

func newDecode() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "decode --protocol P [HEX...]", Short: "Print one PDU as JSON, with the protocol's own field names",
		Long: "Print one PDU as JSON, with the protocol's own field names. The hexadecimal may have spaces,\n" +
			"colons, commas and 0x. Without it, or with -, it is read from standard input.",
		Example: "  shortwire decode --protocol smpp 00000010 00000015 00000000 00000001",
		RunE: func(command *cobra.Command, args []string) error {
			dialect, err := dialects.Named(name)
			if err != nil {
				return err
			}
			var pasted io.Reader = strings.NewReader(strings.Join(args, " "))
			if len(args) == 0 || len(args) == 1 && args[0] == "-" {
				pasted = command.InOrStdin()
			}
			fields, err := pdudump.Describe(dialect, pasted)
			if err != nil {
				return err
			}
			indented, err := json.MarshalIndent(fields, "", "  ")
			if err != nil {
				return err
			}
			return output(command).Print(fields, string(indented))
		},
	}
	choiceFlag(command, &name, "protocol", "", "the PDU's protocol", dialects.Names())
	cobra.CheckErr(command.MarkFlagRequired("protocol"))
	return command
}
