package printout

import (
	"cmp"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Accepted is one line for a message that the gateway has stored.
func Accepted(m view.Accepted) string {
	return fmt.Sprintf("%s  %s  accepted, %s", m.ID, m.To, Count(m.Parts, "part"))
}

// Outcome is one line for where a message stands.
func Outcome(m *view.Message) string {
	line := fmt.Sprintf("%s  %s  %s", m.ID, m.To, m.Status)
	if m.Reason != "" {
		line += " (" + m.Reason + ")"
	}
	return Plain(line)
}

// Quote is one line for what a recipient would get, and one for each change by a rewrite rule.
func Quote(q *view.Quote, currency string) string {
	lines := Plain(fmt.Sprintf("%s  %s, %s, %s, %s %s  %s", q.To, q.Class, cmp.Or(q.Encoding, q.Medium.String()), Count(q.Parts, "part"), q.Price, currency, q.Text))
	for i, step := range q.Steps {
		lines += "\n  " + Plain(fmt.Sprintf("step %d: %s to %s, %s %s", i+1, step.Medium, step.To, step.Price, currency))
	}
	for _, change := range q.Rewrites {
		lines += "\n  " + Plain(rewrite(change))
	}
	return lines
}

// Campaigns is a table of campaigns and their totals.
func Campaigns(campaigns ...view.Campaign) string {
	var table Table
	table.Row("ID", "STATE", "CREATED", "ACCEPTED", "PENDING", "DELIVERED", "FAILED", "EXPIRED", "CANCELLED", "UNKNOWN", "UNCONFIRMED", "NAME")
	for _, c := range campaigns {
		created := "-"
		if !c.Created.IsZero() {
			created = c.Created.Local().Format(time.DateTime)
		}
		t, cells := c.Totals, []string{c.ID, string(c.State), created}
		for _, count := range []int64{t.Accepted, t.Pending, t.Delivered, t.Failed, t.Expired, t.Cancelled, t.Unknown, t.Unconfirmed} {
			cells = append(cells, fmt.Sprint(count))
		}
		table.Row(append(cells, c.Name)...)
	}
	return table.String()
}
