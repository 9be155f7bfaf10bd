// Package compat serves Kannel's and Jasmin's HTTP interfaces, so that programs
// written for them need no change. It only translates: admission decides, and the
// committer stores.
package compat

import (
	"crypto/sha256"
	"crypto/subtle"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Endpoints is safe for concurrent use.
type Endpoints struct {
	admission *admission.Admission
	committer *committer.Committer
}

// New returns the endpoints of both gateways.
func New(a *admission.Admission, l *committer.Committer) *Endpoints { return &Endpoints{a, l} }

// call is one request.
type call struct {
	*Endpoints
	*fasthttp.RequestCtx
	config *model.Config
	now    time.Time
	// tenant is set once its password has been seen, and barred if it may not go on even so.
	tenant *model.Tenant
	barred *message.Refusal
}

// reply is a status and the words that go with it.
type reply struct {
	status int
	words  string
}

// Serve answers a request for one of the endpoints, and reports whether it was one.
func (e *Endpoints) Serve(ctx *fasthttp.RequestCtx, cfg *model.Config) bool {
	// Any other method, such as a link checker's HEAD, must not send a message.
	if !ctx.IsGet() && !ctx.IsPost() {
		return false
	}
	c := call{Endpoints: e, RequestCtx: ctx, config: cfg, now: time.Now()}
	switch string(ctx.Path()) {
	case "/cgi-bin/sendsms":
		c.answerKannel(c.sendsms())
	case "/send":
		c.answerSend(c.send())
	case "/ping":
		c.answer(fasthttp.StatusOK, "text/plain", "Jasmin/PONG")
	case "/balance":
		c.answerJSON(c.balance())
	case "/rate":
		c.answerJSON(c.rate())
	default:
		return false
	}
	return true
}

func (c *call) answer(status int, contentType, body string) {
	c.SetStatusCode(status)
	c.SetContentType(contentType)
	c.SetBodyString(body)
}

// authenticate sets the tenant. It takes as long for a login that does not exist.
func (c *call) authenticate(login, password []byte) bool {
	tenant := c.config.TenantByLogin(string(login))
	var current, previous model.Secret
	if tenant != nil {
		current, previous = tenant.Password, tenant.PreviousPassword
	}
	given, first, second := sha256.Sum256(password), sha256.Sum256([]byte(current)), sha256.Sum256([]byte(previous))
	matches := subtle.ConstantTimeCompare(given[:], first[:]) | subtle.ConstantTimeCompare(given[:], second[:])
	if matches == 0 || len(password) == 0 || tenant == nil {
		return false
	}
	switch c.tenant = tenant; {
	case tenant.Suspended:
		c.barred = suspended
	case len(tenant.Allow) > 0 && !transport.Allowed(tenant.Allow, transport.RemoteAddr(c.Conn())):
		c.barred = wrongAddress
	case !c.admitted():
		c.barred = overShare
	}
	return c.barred == nil
}

// store returns once all the messages are synced, or says why none is.
func (c *call) store(submits []committer.Submit) *message.Refusal {
	c.decoded()
	work := committer.Work{Submits: submits, Whole: true}
	if err := c.committer.Do(&work); err != nil {
		return admission.StoreUnavailable
	}
	return work.Submits[0].Refusal
}

// setCoded gives a request the content of a segment, unless its bytes are not
// text in their coding.
func setCoded(req *admission.Request, segment text.Segment) bool {
	if segment.Concat.Total > 0 {
		req.Fragment = new(segment.Clone())
		return true
	}
	content, err := text.Join([]text.Segment{segment})
	req.Content = content
	return err == nil
}

// maxMinutes is some thirty years, far short of overflowing a Duration.
const maxMinutes = 1 << 24

// leadingNumber reads the digits that s begins with, and returns how many there
// are. It stops growing at maxMinutes.
func leadingNumber(s []byte) (n, digits int) {
	for ; digits < len(s) && s[digits] >= '0' && s[digits] <= '9'; digits++ {
		n = min(n*10+int(s[digits]-'0'), maxMinutes)
	}
	return n, digits
}

// inMinutes returns the zero time unless minutes is positive.
func (c *call) inMinutes(minutes int) time.Time {
	if minutes <= 0 {
		return time.Time{}
	}
	return c.now.Add(time.Duration(minutes) * time.Minute)
}
