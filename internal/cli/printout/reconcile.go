package printout

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/policy/reconcile"
)

const shownDifferences = 20

// Reconciliation shows the totals of a comparison and its first differences. savedTo is the file that gets them all, or empty.
func Reconciliation(r *reconcile.Report, savedTo string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Compared by %s, from %s to %s in %s. Amounts are in %s.\n", r.By, r.FirstDay, r.LastDay, r.TimeZone, Plain(r.Currency))
	var read []string
	for _, column := range [][2]string{{"ids", r.Columns.ID}, {"dates", r.Columns.Date}, {"parts", r.Columns.Count}, {"amounts", r.Columns.Amount}, {"the price of a part", r.Columns.Price}} {
		if column[1] != "" {
			read = append(read, fmt.Sprintf("%s from %q", column[0], column[1]))
		}
	}
	fmt.Fprintf(&text, "Read %s.\n", strings.Join(read, ", "))
	for _, left := range []struct {
		n    int
		what string
	}{{r.OtherDays, "of other days"}, {r.OtherChannels, "of other channels"}, {r.HiddenRows, "hidden in the workbook"}, {r.BadCount, "that could not be read"}} {
		if left.n > 0 {
			fmt.Fprintf(&text, "Left out: %s %s.\n", Count(left.n, "row"), left.what)
		}
	}
	for _, name := range r.HiddenSheets {
		fmt.Fprintf(&text, "Left out: the hidden sheet %q.\n", name)
	}
	for _, bad := range r.Bad[:min(len(r.Bad), shownDifferences)] {
		fmt.Fprintf(&text, "  line %d: %s\n", bad.Line, Plain(bad.Error))
	}
	sidesHeader := []string{"THEIR PARTS", "OUR PARTS", "THEIR AMOUNT", "OUR AMOUNT", "DIFFERENCE"}
	var totals, listed Table
	totals.Row(append([]string{"", strings.ToUpper(r.By) + "S"}, sidesHeader...)...)
	for _, total := range append(r.Outcomes[:len(r.Outcomes):len(r.Outcomes)], r.Total) {
		totals.Row(append([]string{cmp.Or(inWords(total.Outcome), "total"), strconv.FormatInt(total.Items, 10)}, sidesCells(&total.Sides)...)...)
	}
	fmt.Fprintf(&text, "\n%s\n", totals.String())
	if r.Differing() == 0 {
		return text.String() + "Everything matches."
	}
	listed.Row(append(append([]string{"", "DAY", "ID"}, sidesHeader...), "HINT")...)
	shown := r.Differences[:min(len(r.Differences), shownDifferences)]
	for _, d := range shown {
		listed.Row(append(append([]string{inWords(d.Outcome), d.Day, cmp.Or(d.CarrierID, d.MessageID)}, sidesCells(&d.Sides)...), inWords(d.Hint))...)
	}
	text.WriteString(listed.String())
	if more := r.Differing() - int64(len(shown)); more > 0 {
		fmt.Fprintf(&text, "… and %d more. All go to %s.\n", more, cmp.Or(Plain(savedTo), "the file that --differences names"))
	}
	return text.String()
}

func inWords[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", " ") }

func sidesCells(s *reconcile.Sides) []string {
	parts := func(side reconcile.Side) string {
		if side.Parts == nil {
			return "-"
		}
		return strconv.FormatInt(*side.Parts, 10)
	}
	return []string{parts(s.Theirs), parts(s.Ours), cmp.Or(s.Theirs.Amount, "-"), s.Ours.Amount, cmp.Or(s.Difference, "-")}
}
