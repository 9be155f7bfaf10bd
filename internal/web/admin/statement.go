package admin

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

const statementPage = 2000

var statementHeader = []string{
	"day", "time", "channel", "account", "carrier_id", "billable_tries", "cost", "currency",
	"receipt", "message_id", "part", "tenant",
}

// statement writes the parts that suppliers may bill for the time [start, end).
type statement struct {
	start, end time.Time
	// tenant and channel are ids, and account is a name.
	tenant, channel, account string
	names                    *model.Identities
	table                    *view.CSV
	// missing is how many more tries the usage report has for the tenant and channel than have been read.
	missing int64
}

func (c *call) statement() error {
	zone := c.config.Billing.TimeZone.Location
	first, last := c.params.Days(time.Now().In(zone))
	s := statement{
		start: first.Start(zone), end: last.Start(zone).AddDate(0, 0, 1),
		names:  &c.config.Names,
		tenant: c.queriedTenant(), channel: c.channelID(c.params.String("channel")), account: c.params.String("account"),
	}
	since := c.params.Time("accepted_since")
	if err := c.checked(); err != nil {
		return err
	}
	if since.IsZero() {
		if err := c.expectUsage(&s, first, last); err != nil {
			return err
		}
	}
	// Records are in the order of acceptance, which may be long before sending.
	oldest := protocol.FirstID(cmp.Or(since, s.start.Add(-longestWait(c.config))))
	page := store.IDRange{From: oldest, To: protocol.FirstID(s.end), Limit: statementPage}
	ids, err := c.Core.Store.MessageIDs(c.ctx, page)
	if err != nil {
		return err
	}
	c.attachCSV("statement", first, last)
	s.table = view.NewCSV(c.w, statementHeader...)
	for err == nil && len(ids) > 0 {
		if err = c.writeMessages(&s, ids); err == nil {
			page.From = ids[len(ids)-1] + 1
			ids, err = c.Core.Store.MessageIDs(c.ctx, page)
		}
	}
	if err == nil {
		err = c.writeMissing(&s, oldest)
	}
	if err = cmp.Or(err, s.table.Flush()); err != nil {
		c.Log.Warn().Err(err).Msg("a statement was cut short")
		panic(http.ErrAbortHandler) // Only a broken connection tells the caller that the file is not whole.
	}
	return nil
}

// expectUsage sets what the statement must add up to, and refuses one whose messages have been removed.
func (c *call) expectUsage(s *statement, first, last usage.Day) error {
	rows, err := usage.Report(c.ctx, c.Core.Store, s.tenant, first, last)
	kept := time.Now().Add(-c.config.Store.Retention)
	for i := len(rows) - 1; i >= 0; i-- {
		row := &rows[i]
		if excludes(s.channel, row.Channel) || row.Values[usage.BillableParts] == 0 {
			continue
		}
		if row.Day.Start(s.start.Location()).Before(kept) {
			return problem(http.StatusConflict, "not_kept", "first_day",
				"the messages of %v are older than store.retention; begin after that day, or give accepted_since to list what is left", row.Day)
		}
		s.missing += row.Values[usage.BillableParts]
	}
	return err
}

// writeMissing reads back from an id until the statement adds up. It finds the
// messages whose own validity was longer than their class's.
func (c *call) writeMissing(s *statement, below protocol.ID) error {
	for s.missing > 0 && below > 0 {
		ids, err := c.Core.Store.MessageIDs(c.ctx, store.IDRange{To: below, Reverse: true, Limit: statementPage})
		if len(ids) == 0 {
			return err
		}
		if err := c.writeMessages(s, ids); err != nil {
			return err
		}
		below = ids[len(ids)-1]
	}
	return nil
}

// longestWait is how long after its acceptance a message with its class's validity can leave.
func longestWait(cfg *model.Config) time.Duration {
	var validity time.Duration
	for class := range model.Class(model.ClassCount) {
		validity = max(validity, cfg.Classes.Of(class).Validity)
	}
	return cfg.Messages.MaxSchedule + validity
}

func (c *call) writeMessages(s *statement, ids []protocol.ID) error {
	if err := c.awaitTurn(); err != nil {
		return err
	}
	messages, err := c.Core.Committer.Messages(c.ctx, ids)
	for _, m := range messages {
		for i := 0; m != nil && i < len(m.Attempts); i++ {
			s.writeAttempt(m, &m.Attempts[i])
		}
	}
	return err
}

func (s *statement) writeAttempt(m *message.Message, a *message.Attempt) {
	if excludes(s.tenant, m.Tenant) || excludes(s.channel, a.Channel) {
		return
	}
	account := s.names.AccountName(a.Account)
	for i := range a.Parts {
		part := &a.Parts[i]
		at, billed := a.BilledAt(part).Time().In(s.start.Location()), a.BilledParts(a.BillableTries(part))
		if billed == 0 || at.Before(s.start) || !at.Before(s.end) {
			continue
		}
		if s.missing -= int64(billed); !excludes(s.account, account) {
			s.table.Row(at.Format(time.DateOnly), at.Format(time.RFC3339), s.names.Channels.Name(a.Channel), account, part.CarrierID,
				strconv.Itoa(billed), (a.Cost * model.Money(billed)).String(), a.Currency,
				part.Report.Word, m.ID.String(), strconv.Itoa(i+1), s.names.Tenants.Name(m.Tenant))
		}
	}
}
