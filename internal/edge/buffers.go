package edge

// Reserve counts n more bytes, or fewer, in the buffers of a session. It reports false
// before a login, and when the tenant has its share. Closing the connection releases them.
func (c *Conn) Reserve(n int) bool {
	return c == nil || n == 0 || c.known.Load() && c.bufferClaim().Add(int64(n))
}

// Borrow is Reserve for a buffer that the session can do without. It takes nothing from others.
func (c *Conn) Borrow(n int) bool {
	return c == nil || c.known.Load() && c.bufferClaim().Borrow(int64(n))
}

// bufferClaim opens the claim when it is first needed, since most sessions are idle.
// A carrier's connection has none.
func (c *Conn) bufferClaim() *Claim {
	if h := c.claim.holder; h != nil && c.buffers.Load() == nil {
		c.buffers.CompareAndSwap(nil, c.all.sessionBytes.Open(h.tenant, c))
		if c.claim.Ended() {
			c.buffers.Load().Close()
		}
	}
	return c.buffers.Load()
}
