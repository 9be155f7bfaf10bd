package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

func newPrices() *cobra.Command {
	return newGroup("prices", "Work on the price lists of channels and tenants", newPricesImport(), newPricesList(), newPricesShow(), newPricesWithdraw())
}

// ownerFlags adds the flags that say whose prices are meant. Call the result once they are parsed.
func ownerFlags(command *cobra.Command) func() client.PriceOwner {
	channel := command.Flags().String(catalog.OfChannel, "", "the `name` of the channel that charges the prices")
	tenant := command.Flags().String(catalog.OfTenant, "", "the `name` of the tenant that pays the prices")
	command.MarkFlagsOneRequired(catalog.OfChannel, catalog.OfTenant)
	command.MarkFlagsMutuallyExclusive(catalog.OfChannel, catalog.OfTenant)
	return func() client.PriceOwner {
		if command.Flags().Changed(catalog.OfChannel) {
			return client.PriceOwner{Kind: catalog.OfChannel, Name: search.Trim(*channel)}
		}
		return client.PriceOwner{Kind: catalog.OfTenant, Name: search.Trim(*tenant)}
	}
}

func newPricesImport() *cobra.Command {
	command := &cobra.Command{
		Use: "import FILE", Short: "Show what a CSV or xlsx price list changes, and import it", Args: arguments(1, 1),
		Example: "  shortwire prices import march.xlsx --channel east --from 2027-03-01",
	}
	admin, owner, uploading := adminFlags(command), ownerFlags(command), newUploading(command)
	uploading.option("name", "what to call the list (default: the file's name)")
	uploading.option("from", "the `date` when it takes effect, or now (default: the file's date, else now)")
	uploading.option("price-column", "the header of the `column` of prices")
	uploading.option("currency", "the `code` of the currency, where the file's sign could mean several")
	uploading.figuresAndDates()
	command.RunE = func(_ *cobra.Command, args []string) error {
		return uploading.run(args[0], func(upload client.Upload) (report, error) {
			upload.Options.Set("name", cmp.Or(upload.Options.Get("name"), printout.Plain(filepath.Base(args[0]))))
			r, err := admin().ImportPrices(command.Context(), owner(), upload)
			return report{r.Outcome, r.BadCount, r, printout.PriceChanges(&r), "Imported as the list " + r.List.ID + "."}, err
		})
	}
	return command
}

func newPricesList() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the imported price lists", Args: noArguments}
	admin := adminFlags(command)
	command.RunE = func(*cobra.Command, []string) error {
		owners, err := admin().PriceLists(command.Context())
		if err != nil {
			return err
		}
		return output(command).Print(owners, printout.PriceLists(owners))
	}
	return command
}

func newPricesShow() *cobra.Command {
	command := &cobra.Command{Use: "show", Short: "Show the imported prices that are in effect or announced", Args: noArguments}
	admin, owner := adminFlags(command), ownerFlags(command)
	text := command.Flags().String("search", "", "only those whose destination or carrier contains this `text`")
	command.RunE = func(*cobra.Command, []string) error {
		entries, err := admin().Prices(command.Context(), owner(), *text)
		if err != nil {
			return err
		}
		return output(command).Print(entries, printout.Prices(entries))
	}
	return command
}

func newPricesWithdraw() *cobra.Command {
	command := &cobra.Command{Use: "withdraw ID", Short: "Remove a list, so that those before it apply again", Args: arguments(1, 1)}
	admin, owner := adminFlags(command), ownerFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		return admin().WithdrawPrices(command.Context(), owner(), search.Trim(args[0]))
	}
	return command
}
