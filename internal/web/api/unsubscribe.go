package api

const (
	pageHead = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Unsubscribe</title>`
	askPage  = pageHead + `<form method="post"><p>Stop marketing email from this sender? · 不再接收此发件人的营销邮件？</p><button>Unsubscribe · 退订</button></form>`
	donePage = pageHead + `<p>You are unsubscribed. · 已退订。</p>`
)

// unsubscribe is the URL of RFC 8058. A GET only asks, since scanners follow the links in mail.
func unsubscribe(s *Server, c *call, token string) *problem {
	tenant, address, ok := c.config.Names.ReadUnsubscribeToken(token)
	if !ok {
		return noSuchRoute()
	}
	page := askPage
	if c.IsPost() {
		if p := c.meter.awaitTurns(s.bounds.Lookups); p != nil {
			return p
		}
		if err := s.catalog.Unsubscribe(c.reading(), tenant, address); err != nil {
			return failed(err, "address")
		}
		page = donePage
	}
	c.SetContentType("text/html; charset=utf-8")
	c.Response.Header.Set("Content-Security-Policy", "default-src 'none'; form-action 'self'; frame-ancestors 'none'")
	c.SetBodyString(page)
	return nil
}
