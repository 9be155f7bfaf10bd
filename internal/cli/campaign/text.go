package campaign

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
)

func skippedText(s mailing.Skipped) string {
	if s.To == "" || strings.HasPrefix(s.Detail, strconv.Quote(s.To)) {
		return printout.Plain(fmt.Sprintf("line %d: %s", s.Line, s.Detail))
	}
	return printout.Plain(fmt.Sprintf("line %d: %.40s: %s", s.Line, s.To, s.Detail))
}

// tallyText leaves out the counts that are zero.
func tallyText(t mailing.Tally) string {
	text := fmt.Sprintf("%s: %s in %s", printout.Count(t.Rows, "row"), printout.Count(t.Messages, "message"), printout.Count(t.Parts, "part"))
	for _, other := range []struct {
		count int
		label string
	}{{t.Repeated, "repeated"}, {t.AlreadySent, "already sent"}, {t.Excluded, "opted out or blocked"}, {t.Hidden, "hidden"}, {t.Bad, "bad"}} {
		if other.count > 0 {
			text += fmt.Sprintf(", %d %s", other.count, other.label)
		}
	}
	return text
}

func previewText(p *mailing.Preview) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Campaign %s\n", printout.Plain(p.Campaign))
	for i := range p.Samples {
		fmt.Fprintf(&text, "  %s\n", printout.Quote(&p.Samples[i], p.Currency))
	}
	fmt.Fprintf(&text, "%s. Price: at most %s %s\n", tallyText(p.Tally), p.Price, p.Currency)
	for _, name := range p.HiddenSheets {
		fmt.Fprintf(&text, "The hidden sheet %q is left out.\n", name)
	}
	if p.Earlier > 0 {
		fmt.Fprintf(&text, "The campaign has %s already. Rows that it has sent are counted above, but are not sent or charged again;\n"+
			"to write to them anew, name a new --campaign.\n", printout.Count(p.Earlier, "message"))
	}
	return text.String()
}

func resultText(r *mailing.Result) string {
	text := fmt.Sprintf("Accepted from %s.\nFollow it with: shortwire campaign status %q", tallyText(r.Tally), r.Campaign)
	if r.State == catalog.Paused {
		text += "\nThe campaign is paused, so its messages wait until it is resumed."
	}
	return text
}
