package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const uploadsPath = "/v1/uploads"

// takesFile reports whether a route's handler reads the body itself, a piece at a time and to a limit of its own.
func takesFile(method, path string) bool { return method == http.MethodPost && path == uploadsPath }

func answerUpload[T any](c *call, status int, body T, err error) *problem {
	if err != nil {
		return failed(err, "upload")
	}
	return c.answer(status, &body)
}

func receiveUpload(s *Server, c *call) *problem {
	var name string
	if p := c.query(func(params *view.Params) { name = params.String("name") }); p != nil {
		return p
	}
	if p := refuseSuspended(c.tenant); p != nil {
		return p
	}
	if bytes.HasPrefix(bytes.ToLower(c.Request.Header.ContentType()), []byte("multipart/")) {
		return newProblem(http.StatusUnsupportedMediaType, "bad_request", "", "send the file's bytes as the body, not in a form; with curl, use --data-binary @FILE")
	}
	var body io.Reader
	size := int64(c.Request.Header.ContentLength())
	if !c.meter.unread {
		body, size = bytes.NewReader(c.PostBody()), int64(len(c.PostBody()))
	} else if p := c.meter.hold(&c.meter.bounds.Batches, 4*uploads.PieceSize); p != nil {
		return p
	} else {
		body = &arrivingFile{call: c, server: s}
	}
	upload, err := s.uploads.Receive(context.Background(), c.tenant.ID, name, size, body)
	return answerUpload(c, http.StatusCreated, upload, err)
}

// arrivingFile reads a body that may take longer than a request, as long as it keeps coming. Its errors are problems.
type arrivingFile struct {
	*call
	server           *Server
	read, deadlineAt int
}

func (f *arrivingFile) Read(p []byte) (n int, err error) {
	if f.read >= f.deadlineAt {
		f.deadlineAt += uploads.PieceSize
		_ = f.Conn().SetReadDeadline(time.Now().Add(uploads.PieceTimeout)) // On a closed connection, the read fails.
	}
	if !f.meter.held.claim.Ended() {
		n, err = f.RequestBodyStream().Read(p)
	}
	switch f.read += n; {
	case f.meter.held.claim.Ended():
		return n, (*view.Problem)(tooManyBytes())
	case errors.Is(err, io.EOF) && f.read >= f.Request.Header.ContentLength():
		f.meter.unread = false
		if revoked := f.server.keys.confirmKey(f.call); revoked != nil {
			return n, (*view.Problem)(revoked)
		}
	case err != nil:
		return n, (*view.Problem)(unreadable(err))
	}
	return n, err
}

func listUploads(s *Server, c *call) *problem {
	var q catalog.Query
	if p := c.query(func(params *view.Params) { q = params.Page() }); p != nil {
		return p
	}
	page, err := s.uploads.List(c.reading(), c.tenant.ID, q)
	return answerUpload(c, http.StatusOK, page, err)
}

func getUpload(s *Server, c *call) *problem {
	upload, err := s.uploads.Get(c.reading(), c.tenant.ID, c.variable)
	return answerUpload(c, http.StatusOK, upload, err)
}

func deleteUpload(s *Server, c *call) *problem {
	return c.done("upload", s.uploads.Delete(c.reading(), c.tenant.ID, c.variable))
}

func getUploadTable(s *Server, c *call) *problem {
	var reading uploads.Reading
	if p := c.query(func(params *view.Params) {
		reading = uploads.Reading{Encoding: params.String("encoding"), Sheet: params.Exact("sheet"), PhoneColumn: params.String("phone_column")}
		if columns := params.String("columns"); columns != "" {
			reading.Columns = strings.Split(columns, ",")
		}
		reading.Medium = params.Medium()
	}); p != nil {
		return p
	}
	table, err := s.uploads.Table(c.reading(), c.tenant.ID, c.variable, reading)
	return answerUpload(c, http.StatusOK, table, err)
}

// previewPatience is how long a request waits for its preview, so that a small file needs no polling.
const previewPatience = 2 * time.Second

func previewUpload(s *Server, c *call) *problem {
	if c.meter.size > uploads.MaxChoices {
		return newProblem(http.StatusRequestEntityTooLarge, "body_too_large", "", "the choices may have %d bytes; put a longer text in a template", uploads.MaxChoices)
	}
	var choices uploads.Choices
	if p := decodeIfAny(c, &choices); p != nil {
		return p
	}
	ctx, began := c.reading(), time.Now()
	upload, err := s.uploads.Preview(ctx, c.tenant.ID, c.variable, &choices)
	for wait := time.Millisecond; err == nil && upload.State == uploads.Checking; wait = min(wait*3/2, 100*time.Millisecond) {
		// Others use the store while this request waits.
		c.meter.readTurn.End()
		if err = pause.For(ctx, wait); err == nil {
			c.meter.readTurn, err = c.meter.bounds.Lookups.Take(ctx, c.meter.party)
		}
		if err != nil || time.Since(began) > previewPatience {
			return c.answer(http.StatusAccepted, &upload)
		}
		upload, err = s.uploads.Get(ctx, c.tenant.ID, c.variable)
	}
	return answerUpload(c, http.StatusOK, upload, err)
}

func sendUpload(s *Server, c *call) *problem {
	var agreed uploads.Agreement
	if p := decodeIfAny(c, &agreed); p != nil {
		return p
	}
	if p := refuseSuspended(c.tenant); p != nil {
		return p
	}
	upload, err := s.uploads.Send(c.reading(), c.tenant.ID, c.variable, agreed)
	return answerUpload(c, http.StatusAccepted, upload, err)
}

func listSkipped(s *Server, c *call) *problem {
	var q catalog.Query
	var csv bool
	if p := c.query(func(params *view.Params) { q, csv = params.Page(), params.WantsCSV() }); p != nil {
		return p
	}
	if !csv {
		page, err := s.uploads.Skipped(c.reading(), c.tenant.ID, c.variable, q)
		return answerUpload(c, http.StatusOK, page, err)
	}
	return c.answerTable(`attachment; filename="skipped-`+c.variable+`.csv"`, func(table io.Writer) error {
		return s.uploads.WriteSkipped(c.reading(), c.tenant.ID, c.variable, table)
	})
}
