package uploads_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (s site) list() (all []uploads.Upload) {
	s.t.Helper()
	for cursor := ""; ; {
		page := answer[catalog.Page[uploads.Upload]](s, http.StatusOK, "GET", "/v1/uploads?limit=7&cursor="+cursor, "")
		if all, cursor = append(all, page.Items...), page.Next; cursor == "" {
			return all
		}
	}
}

// begin writes the head of an upload, with a header that frames its body, and the start of that body.
func (s site) begin(framing, start string) net.Conn {
	conn, err := s.network.DialContext(s.t.Context(), "tcp", s.node.Config().API.Listen)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST /v1/uploads HTTP/1.1\r\nHost: sms\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n%s", s.key, framing, start)
	require.NoError(s.t, err)
	testkit.Advance(time.Millisecond)
	return conn
}

func (s site) statusOn(conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(s.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func length(bytes int) string { return fmt.Sprint("Content-Length: ", bytes) }

func TestAnUploadIsOnlyItsTenants(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		path := s.upload(people(2, 2))
		s.preview(path, greeting)
		for _, request := range []string{"GET ", "GET /table", "GET /skipped", "GET /skipped?format=csv", "POST /preview", "POST /send", "DELETE "} {
			method, rest, _ := strings.Cut(request, " ")
			s.as(bankKey).refused(404, "not_found", method, path+rest, "")
		}
		require.Empty(t, s.as(bankKey).list())
		require.Equal(t, uploads.Previewed, s.get(path).State)
	})
}

func TestUploadsAreBoundedAndExpire(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		first := s.start(people(2, 2), greeting)
		testkit.Advance(time.Second)
		var last string
		for range 50 {
			last = s.upload(people(2, 0))
		}
		s.refused(404, "not_found", "GET", first, "") // It had ended, and so made room.
		s.refused(409, "too_many_uploads", "POST", "/v1/uploads", people(2, 0))
		s.as(bankKey).upload(people(2, 0))
		all := s.list()
		require.Len(t, all, 50)
		require.Equal(t, last, "/v1/uploads/"+all[0].ID)

		s.preview(last, greeting)
		s.send(last)
		testkit.Advance(25 * time.Hour)
		require.Len(t, s.list(), 1)
		require.Less(t, s.stored(), 2000)
	})
}

func TestABodyMayComeSlowlyButMustBeWholeAndWithinTheLimits(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		require.Equal(t, 413, s.statusOn(s.begin(length(uploads.MaxFile+1), "phone\n")))
		s.refused(400, "bad_file", "POST", "/v1/uploads", "")
		require.Equal(t, 415, s.statusOn(s.begin("Content-Type: multipart/form-data; boundary=x\r\n"+length(5), "--x--")))

		var unfinished []net.Conn
		for range 4 {
			unfinished = append(unfinished, s.begin(length(uploads.MaxFile), strings.Repeat("13800138000\n", 100)))
		}
		s.refused(429, "too_many_requests", "POST", "/v1/uploads", people(2, 0))
		require.Empty(t, s.list())
		unfinished[0].Close()
		require.Equal(t, 408, s.statusOn(unfinished[1]))
		testkit.Advance(time.Second)
		require.Zero(t, s.stored())

		piece := strings.Repeat("\n", uploads.PieceSize)
		slow := s.begin(length(3*len(piece)+12), piece)
		for _, more := range []string{piece, piece, "13800138000\n"} {
			testkit.Advance(50 * time.Second)
			_, err := io.WriteString(slow, more)
			require.NoError(t, err)
		}
		require.Equal(t, 201, s.statusOn(slow))
		require.Equal(t, 201, s.statusOn(s.begin("Transfer-Encoding: chunked", "6\r\n138001\r\n6\r\n38000\n\r\n0\r\n\r\n")))
		for _, u := range s.list() {
			require.Equal(t, "+8613800138000", s.preview("/v1/uploads/"+u.ID, `{"text": "Hi"}`).Preview.Samples[0].To)
		}

		for _, end := range []string{"", "\r\n", "\r\nc", "\r\nc\r\n1390013"} {
			s.begin("Transfer-Encoding: chunked", "c\r\n13800138000\n"+end).Close()
		}
		testkit.Advance(time.Second)
		require.Len(t, s.list(), 2)
	})
}
