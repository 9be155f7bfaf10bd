package main

import (
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
)

// fileFlags say how to read a file. They become the admin port's parameters.
type fileFlags struct {
	command *cobra.Command
	options map[string]*string
}

func newFileFlags(command *cobra.Command) fileFlags {
	f := fileFlags{command, map[string]*string{}}
	f.option("encoding", "a CSV file's character `set`, such as gb18030 (default UTF-8)")
	f.option("sheet", "the `name` of the workbook's sheet, if several could be meant")
	return f
}

func (f fileFlags) option(flag, usage string) {
	f.options[flag] = f.command.Flags().String(flag, "", usage)
}

func (f fileFlags) choice(flag, usage string, choices ...string) {
	f.options[flag] = new(string)
	choiceFlag(f.command, f.options[flag], flag, "", usage, choices)
}

func (f fileFlags) figuresAndDates() {
	f.choice("decimal", "the decimal mark, where the file leaves it in doubt", "point", "comma")
	f.choice("date-order", "how to read a date like 03/04/2027", pricefile.DayFirst, pricefile.MonthFirst)
}

func (f fileFlags) addTo(parameters url.Values) url.Values {
	for flag, value := range f.options {
		parameters.Set(strings.ReplaceAll(flag, "-", "_"), *value)
	}
	return parameters
}
