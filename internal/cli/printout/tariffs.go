package printout

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// shownChanges is the most lines of a preview in text. JSON has all that the node gave.
const shownChanges = 40

func moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04 MST") }

func orDash(text string) string { return cmp.Or(text, "-") }

// Networks lists the table of networks.
func Networks(s *tariff.NetworksSummary) string {
	if s.Prefixes == 0 {
		return "There is no table of networks."
	}
	var table Table
	table.Row("NETWORK", "CARRIER", "PREFIXES")
	for _, holder := range s.Items {
		table.Row(orDash(holder.Network.String()), orDash(holder.Carrier.String()), strconv.Itoa(holder.Prefixes))
	}
	return fmt.Sprintf("%s\nImported by %s at %s.", &table, Plain(s.By), moment(s.Imported))
}

// NetworkChanges is the preview of a table of networks.
func NetworkChanges(r *pricefile.NetworksReport) string {
	var table Table
	table.Row("PREFIX", "OLD", "NEW")
	for _, move := range r.Changes[:min(len(r.Changes), shownChanges)] {
		table.Row("+"+move.Prefix, orDash(move.Old), orDash(move.New))
	}
	return firstChanges(&table, r.Total()) + leftOut(&r.LeftOut) +
		fmt.Sprintf("Prefixes: %d added, %d changed, %d removed, %d unchanged.", r.Added, r.Changed, r.Removed, r.Unchanged)
}

func firstChanges(table *Table, total int) string {
	switch {
	case total == 0:
		return ""
	case total > shownChanges:
		return fmt.Sprintf("%sand %d more\n\n", table, total-shownChanges)
	}
	return table.String() + "\n"
}

func leftOut(l *sheet.LeftOut) string {
	var text strings.Builder
	for _, bad := range l.Bad {
		fmt.Fprintf(&text, "Line %d: %s\n", bad.Line, Plain(bad.Error))
	}
	text.WriteString(counted("Bad lines", l.BadCount) + counted("Repeated lines", l.Repeated) + counted("Hidden rows left out", l.HiddenRows))
	return text.String() + counted("Hidden sheets left out", len(l.HiddenSheets))
}

func counted(what string, n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%s: %d.\n", what, n)
}

// PriceChanges is the preview of a price list.
func PriceChanges(r *pricefile.PricesReport) string {
	var table Table
	table.Row("DESTINATION", "CARRIER", "CHANGE", "OLD", "NEW", "FROM")
	for _, c := range r.Changes.Changes[:min(len(r.Changes.Changes), shownChanges)] {
		table.Row(c.String(), orDash(c.Name), string(c.Effect), orDash(c.Old), orDash(c.New), moment(c.From))
	}
	return firstChanges(&table, r.Total()) + leftOut(&r.LeftOut) + counted("Prices rounded to six decimals", r.Rounded) +
		counted("Prices for a network or carrier that is not in the table of networks", r.Unmatched) +
		fmt.Sprintf("Prices in %s from the column %q, taking effect at %s: %d added, %d raised, %d lowered, %d removed, %d unchanged.",
			r.List.Currency, r.PriceColumn, moment(r.List.From), r.Added, r.Raised, r.Lowered, r.Removed, r.Unchanged)
}

// PriceLists lists the imported lists.
func PriceLists(owners []tariff.Owner) string {
	var table Table
	table.Row("OWNER", "ID", "NAME", "STATE", "FROM", "PRICES", "CURRENCY", "IMPORTED")
	lists := 0
	for _, owner := range owners {
		for _, l := range owner.Lists {
			size := strconv.Itoa(l.Size)
			if lists++; l.Partial {
				size += " (partial)"
			}
			table.Row(owner.Kind+" "+owner.Name, l.ID, orDash(l.Name), string(l.State), moment(l.From), size, l.Currency, moment(l.Imported)+" by "+l.By)
		}
	}
	if lists == 0 {
		return "No price list has been imported."
	}
	return table.String()
}

// Prices lists an owner's prices.
func Prices(entries []tariff.Entry) string {
	var table Table
	table.Row("DESTINATION", "CARRIER", "PRICE", "FROM")
	for _, e := range entries {
		table.Row(e.String(), orDash(e.Name), cmp.Or(e.Price, "removed"), moment(e.From))
	}
	return table.String()
}
