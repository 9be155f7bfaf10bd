package compat

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
)

const readTimeout = 30 * time.Second

// answerJSON writes an error as a bare JSON string.
func (c *call) answerJSON(r *reply) {
	body := r.words
	if r.status != fasthttp.StatusOK {
		quoted, _ := jsontext.AppendQuote(nil, body) // Bytes that are not UTF-8 are replaced.
		body = string(quoted)
	}
	c.answer(r.status, "application/json", body)
}

// balance gives what can be spent of a prepaid balance or the credit limit, and what is left of today's quota.
func (c *call) balance() *reply {
	form := jasminForm{known: balanceFields}
	if r := form.read(c.RequestCtx); r != nil {
		return r
	}
	if r := c.logIn(&form); r != nil {
		return r
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	parts, credit, err := c.committer.Drawn(ctx, c.tenant, usage.DayOf(c.now.In(c.config.Billing.TimeZone.Location)))
	var funds billing.Funds
	if err == nil && c.tenant.Prepaid {
		funds, err = c.committer.Funds(ctx, c.tenant)
	}
	if err != nil {
		return &reply{fasthttp.StatusInternalServerError, "Unknown error: the gateway cannot use its store just now"}
	}
	balance, count := `"ND"`, `"ND"`
	if c.tenant.Prepaid {
		balance = withPoint(funds.Available)
	} else if limit := c.tenant.CreditLimit; limit > 0 {
		balance = withPoint(max(limit-credit, 0))
	}
	if limit := c.tenant.DailyQuota; limit > 0 {
		count = strconv.FormatInt(max(limit-parts, 0), 10)
	}
	return &reply{fasthttp.StatusOK, fmt.Sprintf(`{"balance": %s, "sms_count": %s}`, balance, count)}
}

// rate gives a message's price for each part, and its parts.
func (c *call) rate() *reply {
	form := jasminForm{known: rateFields}
	if r := form.read(c.RequestCtx); r != nil {
		return r
	}
	var req admission.Request
	if r := c.jasminRequest(&req, &form); r != nil {
		return r
	}
	preview := c.admission.Preview(c.tenant, &req, c.now)[0]
	if preview.Refusal != nil {
		return c.jasminRefusal(preview.Refusal)
	}
	m := preview.Message
	return &reply{fasthttp.StatusOK, fmt.Sprintf(`{"unit_rate": %s, "submit_sm_count": %d}`, withPoint(m.Price), m.Parts)}
}

// withPoint writes an amount so that a client reads it as a float.
func withPoint(amount model.Money) string {
	written := amount.String()
	if !strings.Contains(written, ".") {
		written += ".0"
	}
	return written
}
