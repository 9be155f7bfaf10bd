package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
)

func TestPricesAreImportedShownAndWithdrawn(t *testing.T) {
	t.Parallel()
	g := serve(t, fickleCarrier(t).Address())
	g.write("ranges.csv", "prefix,mcc,mnc,operator\n447700,234,15,Vodafone\n")
	assert.Contains(t, g.succeeds("networks", "import", "ranges.csv"), "1 added")
	assert.Contains(t, g.succeeds("networks", "import", "ranges.csv"), "nothing to import")
	assert.Regexp(t, `234-15 +Vodafone +1`, g.succeeds("networks", "list"))

	g.write("list.csv", "MCC;MNC;Price\n234;15;1,234\n234;10;ask\n")
	importing := []string{"prices", "import", "list.csv", "--channel", " mobile "}
	g.fails("--decimal comma", importing...)
	importing = append(importing, "--decimal", "comma")
	assert.Contains(t, g.fails("--skip-bad", importing...), "Line 3:")
	assert.Regexp(t, `234-15 +Vodafone +added +- +1.234`, g.succeeds(append(importing, "--skip-bad", "--dry-run")...))
	assert.Contains(t, g.succeeds("prices", "list"), "No price list")

	id := parse[pricefile.PricesReport](t, g.succeeds(append(importing, "--skip-bad", "--json")...)).List.ID
	assert.Regexp(t, `channel mobile +`+id+` +list.csv +in_effect`, g.succeeds("prices", "list"))
	assert.Regexp(t, `234-15 +Vodafone +1.234`, g.succeeds("prices", "show", "--channel", "mobile", "--search", "voda"))
	assert.Regexp(t, `(?s)Vodafone 234-15.*1.234 CNY`, g.succeeds("route", "--to", "+447700900123"))
	g.succeeds("prices", "withdraw", id, "--channel", "mobile")
	g.fails("has no price list", "prices", "withdraw", id, "--channel", "mobile")
	long := "prefix,price\n"
	for prefix := 44_1000; prefix < 44_2500; prefix++ {
		long += fmt.Sprint(prefix, ",0.05\n")
	}
	g.write("long.csv", long)
	g.succeeds("prices", "import", "long.csv", "--channel", "mobile")
	assert.Equal(t, 1500, strings.Count(g.succeeds("prices", "show", "--channel", "mobile"), "0.05"), "more than a page holds")
	g.succeeds("networks", "remove")
	assert.Contains(t, g.succeeds("networks", "list"), "no table")
}
