package admin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	maxEntryReference = 128
	maxEntryNote      = 500
)

// entryRequest asks for a top-up or a correction.
type entryRequest struct {
	Amount    literal `json:"amount"`
	Reference literal `json:"reference"`
	Note      string  `json:"note,omitzero"`
	Currency  string  `json:"currency,omitzero"`
}

// entryResult is the entry that a reference names, and the balance now.
type entryResult struct {
	view.Entry `json:",inline"`
	Repeated   bool   `json:"repeated"`
	Balance    string `json:"balance"`
}

// literal is a string, or the characters of a number, which thus never passes through a float.
type literal string

// UnmarshalJSON implements json.Unmarshaler.
func (l *literal) UnmarshalJSON(value []byte) error {
	if jsontext.Value(value).Kind() == '0' {
		*l = literal(value)
		return nil
	}
	return json.Unmarshal(value, (*string)(l))
}

func (r *entryRequest) entry(kind billing.EntryKind) (billing.Entry, error) {
	e := billing.Entry{
		Kind: kind, Reference: search.Trim(string(r.Reference)), Note: search.Trim(r.Note), Currency: strings.ToUpper(search.Trim(r.Currency)),
	}
	written := search.Trim(string(r.Amount))
	digits, negative := strings.CutPrefix(written, "-")
	var err error
	if e.Amount, err = model.ParseMoney(digits); negative {
		e.Amount = -e.Amount
	}
	switch {
	case written == "":
		return e, required("amount")
	case err != nil:
		return e, badField("amount", "%.200v", err)
	case e.Amount == 0:
		return e, badField("amount", "it must not be zero")
	case negative && kind == billing.TopUp:
		return e, badField("amount", "a top-up adds money; to take some away, post a correction")
	case e.Reference == "":
		return e, badField("reference", "it is required, so that a request that is sent twice counts once; an invoice's number will do")
	case utf8.RuneCountInString(e.Reference) > maxEntryReference || strings.ContainsFunc(e.Reference, unicode.IsControl):
		return e, badField("reference", "it must be one line of at most %d characters", maxEntryReference)
	case e.Note == "" && kind == billing.Correction:
		return e, badField("note", "a correction must say why it is made")
	case utf8.RuneCountInString(e.Note) > maxEntryNote:
		return e, badField("note", "it has at most %d characters", maxEntryNote)
	}
	return e, nil
}

func addEntry(kind billing.EntryKind) func(*call) error {
	return func(c *call) error {
		var request entryRequest
		if err := c.decode(&request); err != nil {
			return err
		}
		tenant, err := tenantInPath(c)
		if err != nil {
			return err
		}
		entry, err := request.entry(kind)
		if err != nil {
			return err
		}
		now := time.Now()
		entry.At, entry.Day, entry.Author = now.UTC(), usage.DayOf(now.In(c.config.Billing.TimeZone.Location)), c.caller.Name
		audit := c.Core.Catalog.AuditWrite(catalog.Act{Who: entry.Author, What: "balance." + string(kind), Subject: tenant.Name, Detail: describeEntry(&entry, tenant)})
		paid, err := billing.Pay(c.ctx, c.Core.Store, &billing.Payment{Entry: entry, Tenant: tenant, Audit: audit})
		if err != nil {
			return entryProblem(err)
		}
		if paid.Noticed {
			c.Core.Committer.SendNotices()
		}
		return c.answer(entryResult{view.OfEntry(&paid.Entry), paid.Repeated, paid.Balance.String()})
	}
}

func describeEntry(e *billing.Entry, t *model.Tenant) string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s, reference %s: %s", e.Amount, cmp.Or(e.Currency, t.Currency), e.Reference, e.Note), ": ")
}

func entryProblem(err error) error {
	switch {
	case errors.Is(err, billing.ErrReferenceReused):
		return problem(http.StatusConflict, "reference_reused", "reference", "%v", err)
	case errors.Is(err, billing.ErrNotPrepaid):
		return problem(http.StatusConflict, "not_prepaid", "", "%v", err)
	case errors.Is(err, billing.ErrTooLarge):
		return problem(http.StatusConflict, "balance_too_large", "amount", "%v", err)
	case errors.Is(err, billing.ErrOtherCurrency):
		return badField("currency", "%v", err)
	}
	return err
}
