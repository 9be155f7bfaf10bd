package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/shortwire-sms/shortwire/internal/cli/campaign"
	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
)

// mailing holds the flags for a file of recipients.
type mailing struct {
	campaign.Options
	yes bool
}

func (m *mailing) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&m.Path, "file", "", "a CSV or xlsx `file` of recipients")
	flags.StringVar(&m.File.Encoding, "encoding", "", "a CSV file's character `set`, such as gb18030 (default UTF-8)")
	flags.StringVar(&m.File.Sheet, "sheet", "", "the `name` of the workbook's sheet, if several have recipients")
	flags.StringVar(&m.File.PhoneColumn, "phone-column", "", "the header or place of the `column` of phone numbers")
	flags.StringSliceVar(&m.File.Columns, "columns", nil, "`names` for the columns of a file with no header, such as phone,name")
	flags.BoolVar(&m.RepeatPhones, "repeat-phones", false, "let a phone get several messages of the campaign, if their texts differ")
	flags.BoolVar(&m.AllowEmpty, "allow-empty", false, "send rows in which a variable is empty")
	flags.BoolVarP(&m.yes, "yes", "y", false, "send the file without asking")
}

func (*mailing) check(command *cobra.Command) error {
	return refuseFlags(command, "is for one message, not for a --file", "to", "address", "wait", "timeout", "idempotency-key")
}

func (m *mailing) send(command *cobra.Command, api *client.Client, common *sending) error {
	out := output(command)
	console := campaign.Console{
		Out: out, Notes: &printout.Output{To: command.ErrOrStderr(), JSON: out.JSON},
		Progress: isTerminal(command.ErrOrStderr()), DryRun: common.dryRun,
	}
	if !m.yes && isTerminal(command.InOrStdin()) {
		console.Answers = command.InOrStdin()
	}
	m.Draft = common.draft
	// Little is live at a time, so by default the collector would hardly stop. More would
	// multiply what the preview remembers of a million rows past 100 MB.
	debug.SetGCPercent(150)
	return console.Run(command.Context(), api, m.Options)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
