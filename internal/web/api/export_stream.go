package api

import (
	"context"
	"io"
	"time"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// exportStream is the body of a search's CSV. The server reads it after the handler has returned, as
// fast as the client takes it. An error cuts the connection, so that half a table does not look whole.
type exportStream struct {
	server *Server
	call   *call
	export *view.Export
	unsent []byte
}

// streamExport reads the first piece at once, so that a search which cannot begin gets a problem document.
func streamExport(s *Server, c *call, export *view.Export) *problem {
	stream := &exportStream{server: s, call: c, export: export}
	if p := stream.fill(c.reading()); p != nil {
		return p
	}
	c.SetContentType(view.CSVType)
	c.Response.Header.Set("Content-Disposition", view.MessagesAttachment)
	c.Response.SetBodyStream(stream, chunked)
	return nil
}

// fill reads a piece, which counts against the tenant's memory until the next.
func (e *exportStream) fill(ctx context.Context) *problem {
	var err error
	if e.unsent, err = e.export.Next(ctx, e.server.store, e.server.committer); err != nil {
		return failed(err, "message")
	}
	return e.call.meter.hold(&e.call.meter.bounds.Batches, len(e.unsent))
}

// refill takes a turn like any search, and ends the export if its key has been revoked.
func (e *exportStream) refill() *problem {
	ctx, cancel := context.WithTimeout(e.call.meter.held.evicted, readTimeout)
	defer cancel()
	turn, err := e.call.meter.bounds.Searches.Take(ctx, e.call.meter.party)
	if err != nil {
		return (*problem)(view.TooManyRequests())
	}
	defer turn.End()
	if p := e.fill(ctx); p != nil {
		return p
	}
	return e.server.keys.confirmKey(e.call)
}

func (e *exportStream) Read(into []byte) (int, error) {
	for len(e.unsent) == 0 {
		if e.export.Done {
			return 0, io.EOF
		}
		if p := e.refill(); p != nil {
			return 0, (*view.Problem)(p)
		}
	}
	n := copy(into, e.unsent)
	e.unsent = e.unsent[n:]
	// The server's own deadline is for the whole answer.
	return n, e.call.Conn().SetWriteDeadline(time.Now().Add(e.server.http.WriteTimeout))
}
