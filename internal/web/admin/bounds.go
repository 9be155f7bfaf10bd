package admin

import (
	"cmp"
	"net"
	"net/http"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// Bodies and writes of up to freeSize count against no bound.
	freeSize = 4 << 10
	// uploadCost is about how many bytes are held for each that is uploaded.
	uploadCost = 8
	// writeTimeout is how long a caller may take over each piece of an answer.
	writeTimeout = time.Minute
)

// connKey is that of the connection in a request's context.
type connKey struct{}

// heldBounds is what one request holds of the node's bounds. It stands before the
// response, so that no turn is kept while a slow caller reads.
type heldBounds struct {
	http.ResponseWriter
	bounds *edge.Bounds
	conn   net.Conn
	// upload and output are nil until the caller is known.
	upload, output *edge.Claim
	turn           edge.Turn
}

func (s *Server) withinBounds(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, _ := r.Context().Value(connKey{}).(net.Conn)
		held := &heldBounds{ResponseWriter: w, bounds: s.Bounds, conn: conn}
		defer held.release()
		next.ServeHTTP(held, r)
	}
}

func (h *heldBounds) release() {
	h.turn.End()
	h.upload.Close()
	h.output.Close()
	edge.ConnOf(h.conn).Unpin()
}

// Unwrap is for http.ResponseController.
func (h *heldBounds) Unwrap() http.ResponseWriter { return h.ResponseWriter }

// Evict implements edge.Evicter.
func (h *heldBounds) Evict() { transport.Abort(h.conn) }

func (h *heldBounds) Write(data []byte) (int, error) {
	h.turn.End()
	if size := int64(len(data)); size > freeSize {
		if !h.output.Add(size) {
			panic(http.ErrAbortHandler) // The status may have gone out, and half an answer must not look whole.
		}
		defer h.output.Add(-size)
	}
	_ = http.NewResponseController(h.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)) // Every net.Conn has deadlines.
	return h.ResponseWriter.Write(data)
}

// takeShare counts the request of a known caller, before its body is read.
func takeShare(c *call) error {
	held, conn := c.heldBounds(), edge.ConnOf(c.heldBounds().conn)
	// Past their share operators are still served, each request on a connection of its own.
	if !conn.KnownOverHTTP(edge.Operators) {
		c.w.Header().Set("Connection", "close")
	}
	held.upload, held.output = c.Bounds.Batches.Bytes.Open(edge.Operators, held), c.Bounds.Requests.Bytes.Open(edge.Operators, held)
	held.upload.Pin()
	if size := uploadSize(c); size > freeSize && !held.upload.Add(size*uploadCost) {
		conn.Linger()
		return tryLater(c, problem(http.StatusTooManyRequests, "too_many_bytes", "", "other uploads take the memory that this one needs"))
	}
	if err := c.awaitTurn(); err != nil {
		return err
	}
	conn.Pin()
	return nil
}

func (c *call) heldBounds() *heldBounds { return c.w.(*heldBounds) }

// uploadSize takes a body of unknown length for the largest that its route reads.
func uploadSize(c *call) int64 {
	limit := int64(maxJSONBody)
	if takesFile[c.r.Pattern] {
		limit = maxListBody
	}
	switch length := c.r.ContentLength; {
	case length < 0:
		return limit
	case length > limit:
		return 0 // It is refused for that.
	default:
		return length
	}
}

// searches are the routes that read much of the store.
var searches = map[string]bool{
	"GET /admin/messages": true, "GET /admin/usage": true, "GET /admin/statement": true, reconcileRoute: true,
	"GET /admin/events": true, "GET /admin/unclaimed": true, "GET /admin/prices/{kind}/{owner}": true,
	"GET /admin/reports/delivery": true, "GET /admin/reports/changes": true, "POST /admin/export": true,
}

// awaitTurn has a search wait for its turn, which lasts until its next write.
func (c *call) awaitTurn() (err error) {
	// What is passed on to another node takes its turn there.
	if !searches[c.r.Pattern] || cmp.Or(c.r.URL.Query().Get("node"), c.config.Node.Name) != c.config.Node.Name {
		return nil
	}
	held := c.heldBounds()
	held.turn.End()
	if held.turn, err = c.Bounds.Searches.Take(c.ctx, edge.Operators); err != nil {
		return tryLater(c, view.TooManyRequests())
	}
	return nil
}

func tryLater(c *call, p *view.Problem) error {
	c.w.Header().Set("Retry-After", "1")
	return p
}
