package main

import (
	"fmt"
	"net/url"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
)

func newReconcile() *cobra.Command {
	command := &cobra.Command{
		Use: "reconcile FILE", Short: "Compare a supplier's statement, in CSV or xlsx, with what it may bill", Args: arguments(1, 1),
		Example: "  shortwire reconcile march.xlsx --channel east --differences march-differences.csv",
	}
	admin, reading, flags := adminFlags(command), newFileFlags(command), command.Flags()
	channel := flags.String("channel", "", "the `name` of the supplier's channel")
	differences := flags.String("differences", "", "write every difference to this CSV `file`")
	skipBad := flags.Bool("skip-bad", false, "compare the good lines even if some are bad")
	_ = command.MarkFlagRequired("channel") // It has just been added.
	reading.option("account", "the `name` of the one account that the statement is for")
	reading.option("first-day", "the `date` on which its period begins (default: its earliest)")
	reading.option("last-day", "the `date` on which its period ends (default: its latest)")
	reading.option("time-zone", "the `zone` of its days, such as Asia/Shanghai (default: the file's, else billing.time_zone)")
	reading.option("id-column", "the header of the `column` of the carrier's ids")
	reading.option("date-column", "the header of the `column` of dates")
	reading.option("count-column", "the header of the `column` that counts parts")
	reading.option("amount-column", "the header of the `column` of what each row costs")
	reading.option("price-column", "the header of the `column` of what one part costs")
	reading.option("status-column", "the header of the `column` that says whether a row was delivered")
	reading.option("delivered", "the `statuses` that mean delivered, with commas between")
	reading.choice("negative", "what its negative amounts are", "credits", "charges")
	reading.option("currency", "the `code` of its currency (default: the channel's)")
	reading.choice("ids", "how it writes ids, where the carrier has two ways", "hex", "decimal")
	reading.figuresAndDates()
	command.RunE = func(_ *cobra.Command, args []string) error {
		file, err := os.ReadFile(args[0])
		if err != nil {
			return err
		}
		if isSameFile(args[0], *differences) {
			return fmt.Errorf("--differences would overwrite the statement %s; give another name", args[0])
		}
		upload := client.Upload{File: file, Options: reading.addTo(url.Values{"skip_bad": {strconv.FormatBool(*skipBad)}})}
		report, err := admin().Reconcile(command.Context(), search.Trim(*channel), upload)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		if err := output(command).Print(report, printout.Reconciliation(&report, *differences)); err != nil || *differences == "" {
			return err
		}
		table, err := admin().Differences(command.Context(), search.Trim(*channel), upload)
		if err != nil {
			return err
		}
		return os.WriteFile(*differences, table, 0o600)
	}
	return command
}

func isSameFile(one, other string) bool {
	first, err := os.Stat(one)
	if err != nil {
		return false
	}
	second, err := os.Stat(other)
	return err == nil && os.SameFile(first, second)
}
