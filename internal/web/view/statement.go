package view

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Entry is a top-up or a correction.
type Entry struct {
	Kind      billing.EntryKind `json:"kind"`
	At        time.Time         `json:"at"`
	Day       string            `json:"day"`
	Amount    string            `json:"amount"`
	Currency  string            `json:"currency"`
	Reference string            `json:"reference"`
	Note      string            `json:"note,omitzero"`
	// Author is for operators alone.
	Author string `json:"author,omitzero"`
}

// OfEntry returns an entry as an operator sees it.
func OfEntry(e *billing.Entry) Entry {
	return Entry{e.Kind, e.At.UTC().Truncate(time.Millisecond), e.Day.String(), e.Amount.String(), e.Currency, e.Reference, e.Note, e.Author}
}

// DayCharge is what a prepaid tenant paid for messages on one day.
type DayCharge struct {
	Day    string `json:"day"`
	Parts  int64  `json:"parts"`
	Amount string `json:"amount"`
}

// Statement is what happened to a balance in a period.
type Statement struct {
	Tenant         string      `json:"tenant"`
	Currency       string      `json:"currency"`
	TimeZone       string      `json:"time_zone"`
	FirstDay       string      `json:"first_day"`
	LastDay        string      `json:"last_day"`
	OpeningBalance string      `json:"opening_balance"`
	Entries        []Entry     `json:"entries"`
	Charges        []DayCharge `json:"charges"`
	TopUps         string      `json:"top_ups"`
	Corrections    string      `json:"corrections"`
	Charged        string      `json:"charged"`
	Reserved       string      `json:"reserved"`
	ClosingBalance string      `json:"closing_balance"`

	source  *billing.Statement
	authors bool
}

// StatementQuery is a request for a statement.
type StatementQuery struct {
	CSV bool
	// Authors has it say who made each entry.
	Authors bool

	zone               model.Zone
	first, last, today usage.Day
	currency           string
}

var currencyCode = regexp.MustCompile(`^([A-Z]{3})?$`)

// Statement reads "first_day", "last_day", "currency" and "format".
func (p *Params) Statement(zone model.Zone) StatementQuery {
	now := time.Now().In(zone.Location)
	q := StatementQuery{zone: zone, today: usage.DayOf(now)}
	q.first, q.last = p.Days(now)
	if q.currency = strings.ToUpper(p.String("currency")); !currencyCode.MatchString(q.currency) {
		p.Refuse("currency", "it must be a code of three letters, such as CNY")
	}
	q.CSV = p.WantsCSV()
	return q
}

// Attachment is the Content-Disposition of the statement as a file.
func (q *StatementQuery) Attachment() string {
	return fmt.Sprintf(`attachment; filename="balance-%d-%d.csv"`, q.first, q.last)
}

// Read returns a tenant's statement.
func (q *StatementQuery) Read(ctx context.Context, from store.Reader, t *model.Tenant) (*Statement, error) {
	s, err := billing.ReadStatement(ctx, from, billing.Wallet{Tenant: t.ID, Currency: cmp.Or(q.currency, t.Currency)}, q.first, q.last, q.today)
	if err != nil {
		return nil, err
	}
	shown := &Statement{
		Tenant: t.Name, Currency: s.Currency, TimeZone: q.zone.String(), FirstDay: s.First.String(), LastDay: s.Last.String(),
		OpeningBalance: s.Opening.String(), TopUps: s.Entered(billing.TopUp).String(), Corrections: s.Entered(billing.Correction).String(),
		Charged: s.Charged().String(), Reserved: s.Reserved.String(), ClosingBalance: s.Closing().String(), source: s, authors: q.Authors,
	}
	for i := range s.Entries {
		entry := OfEntry(&s.Entries[i])
		if !q.Authors {
			entry.Author = ""
		}
		shown.Entries = append(shown.Entries, entry)
	}
	for _, charge := range s.Charges {
		shown.Charges = append(shown.Charges, DayCharge{charge.Day.String(), charge.Parts, charge.Amount.String()})
	}
	return shown, nil
}

// WriteCSV writes the statement as a table with a running balance. A day's entries come before its charge.
func (v *Statement) WriteCSV(w io.Writer) error {
	header := []string{"day", "kind", "reference", "note", "parts", "amount", "balance", "currency"}
	if v.authors {
		header = append(header, "author")
	}
	table, s := NewCSV(w, header...), v.source
	table.Numeric("amount", "balance")
	balance := s.Opening
	row := func(e billing.Entry, parts string, moves bool) {
		var amount string
		if balance += e.Amount; moves {
			amount = e.Amount.String()
		}
		table.Row([]string{e.Day.String(), string(e.Kind), e.Reference, e.Note, parts, amount, balance.String(), s.Currency, e.Author}[:len(header)]...)
	}
	row(billing.Entry{Day: s.First, Kind: "opening"}, "", false)
	for entries, charges := s.Entries, s.Charges; len(entries)+len(charges) > 0; {
		if len(charges) == 0 || len(entries) > 0 && entries[0].Day <= charges[0].Day {
			row(entries[0], "", true)
			entries = entries[1:]
		} else {
			row(billing.Entry{Day: charges[0].Day, Kind: "charge", Amount: -charges[0].Amount}, strconv.FormatInt(charges[0].Parts, 10), true)
			charges = charges[1:]
		}
	}
	if s.Reserved != 0 {
		row(billing.Entry{Day: s.Last, Kind: "reserved", Amount: -s.Reserved}, "", true)
	}
	row(billing.Entry{Day: s.Last, Kind: "closing"}, "", false)
	return table.Flush()
}
