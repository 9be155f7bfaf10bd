package node_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const megabyte = 1 << 20

func unfinished(tenant, path string, size int) string {
	return head(tenant, "POST "+path, length(size)) + "{"
}

func TestUnfinishedBodiesHoldOnlyTheirTenantsShare(t *testing.T) {
	run(t, nil, func(w *world) {
		w.dial(apiPort).send(unfinished("boar", "/v1/messages", megabyte/2))
		w.dial(apiPort).send(unfinished("shop", "/v1/opt-outs", megabyte/2))
		hog := w.dial(apiPort).send(unfinished("hog", "/v1/messages", 16*megabyte))
		used, limit := w.bound("batch_bytes")
		require.Equal(w, limit, used)

		w.call(apiPort, unfinished("hog", "/v1/messages", megabyte)).saysTryLater(http.StatusTooManyRequests, "too_many_bytes")
		w.sendsCode("hog")
		w.call(apiPort, post("hog", "/v1/messages", batch(50))).is(http.StatusAccepted)

		w.call(apiPort, post("shop", "/v1/messages", batch(200))).is(http.StatusAccepted)
		hog.answer().saysTryLater(http.StatusTooManyRequests, "too_many_bytes")
		require.Equal(w, map[string]string{"tenant hog": "batch_bytes"}, w.pressing())

		time.Sleep(2 * time.Minute)
		require.Zero(w, w.used("batch_bytes")+w.used("request_bytes"))
		require.Empty(w, w.pressing())
	})
}

func TestWhatTheHeadCondemnsIsRefusedUnread(t *testing.T) {
	run(t, nil, func(w *world) {
		for _, framing := range [][]string{{length(100_000)}, {length(100_000), "Expect: 100-continue"}, {"Transfer-Encoding: chunked"}} {
			w.call(apiPort, head("nobody", "POST /v1/messages", framing...)).refuses(http.StatusUnauthorized, "bad_credentials")
			w.call(apiPort, head("banned", "POST /v1/messages", framing...)).refuses(http.StatusForbidden, "suspended")
		}
		w.call(apiPort, head("shop", "POST /send", length(megabyte))).refuses(http.StatusRequestEntityTooLarge, "body_too_large")

		large := post("boar", "/v1/messages", batch(500))
		w.call(apiPort, large).is(http.StatusAccepted)
		w.call(apiPort, large).saysTryLater(http.StatusTooManyRequests, "rate_exceeded")
		w.call(apiPort, head("boar", "POST /v1/messages", length(megabyte))).saysTryLater(http.StatusTooManyRequests, "rate_exceeded")
		time.Sleep(10 * time.Minute)
		w.call(apiPort, large).is(http.StatusAccepted)
	})
}

func TestARefusedBodyIsNeverTakenForARequest(t *testing.T) {
	run(t, nil, func(w *world) {
		inner := post("shop", "/v1/messages", code) + strings.Repeat("\r\n", 1000)
		for _, outer := range []string{post("nobody", "/v1/messages", inner), post("shop", "/v1/usage", inner)} {
			c := w.dial(apiPort).send(outer)
			require.GreaterOrEqual(w, c.answer().status, 400)
			_, err := c.reader.ReadByte()
			require.Error(w, err)
			require.True(w, c.closed())
		}
	})
}

func TestBodiesOfUnstatedLengthAreCountedAsTheyCome(t *testing.T) {
	chunked := func(tenant, path, body string) string {
		return head(tenant, "POST "+path, "Transfer-Encoding: chunked") + fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(body), body)
	}
	run(t, nil, func(w *world) {
		c := w.dial(apiPort)
		for _, body := range []string{code, batch(300), code} {
			c.send(chunked("hog", "/v1/messages", body)).answer().is(http.StatusAccepted)
		}
		w.call(apiPort, chunked("", "/send", strings.Repeat("a", 256<<10+1))).refuses(http.StatusRequestEntityTooLarge, "body_too_large")

		w.dial(apiPort).send(unfinished("hog", "/v1/messages", megabyte))
		c.send(chunked("hog", "/v1/messages", code)).answer().is(http.StatusAccepted)
		c.send(chunked("hog", "/v1/messages", batch(300))).answer().saysTryLater(http.StatusTooManyRequests, "too_many_bytes")
	})
}

func TestVariablesAreLimited(t *testing.T) {
	run(t, nil, func(w *world) {
		var variables strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&variables, `"v%d":"",`, i)
		}
		refusal := w.call(apiPort, post("shop", "/v1/messages", `{"variables":{`+variables.String()+`"last":""}}`))
		require.Contains(w, refusal.refuses(http.StatusBadRequest, "bad_request").body, "at most 1000 variables")
	})
}

func TestKeylessBodiesMakeWayForAFormWithALogin(t *testing.T) {
	form := func(login string, recipients int) string {
		return head("", "GET /cgi-bin/sendsms?password=secret12&text=hello&username="+login+"&to="+strings.Repeat("8613800138000+", recipients))
	}
	run(t, nil, func(w *world) {
		var strangers []*client
		for range 5 {
			strangers = append(strangers, w.dial(apiPort).send(unfinished("", "/send", 256<<10)))
		}
		strangers[0].answer().saysTryLater(http.StatusServiceUnavailable, "too_many_bytes")
		body := "username=shop&password=secret12&to=8613800138000&content=hello" + strings.Repeat("&", 20_000)
		w.call(apiPort, head("", "POST /send", length(len(body)), "Content-Type: application/x-www-form-urlencoded")+body).is(http.StatusOK)

		for range 16 {
			w.dial(apiPort).send(unfinished("hog", "/v1/messages", 16<<10))
		}
		w.call(apiPort, form("hog", 100)).saysTryLater(http.StatusServiceUnavailable, "too_many_bytes")
		w.call(apiPort, form("hog", 1)).is(http.StatusAccepted)
		w.call(apiPort, form("shop", 100)).is(http.StatusAccepted)
		require.Equal(w, map[string]string{"strangers": "batch_bytes", "tenant hog": "request_bytes"}, w.pressing())
	})
}

func TestAnAnswerCountsUntilItIsRead(t *testing.T) {
	run(t, nil, func(w *world) {
		slow := w.dial(apiPort).send(post("hog", "/v1/messages/dry-run", batch(2000)))
		held := w.used("batch_bytes")
		require.Len(w, slow.answer().is(http.StatusOK).body, held)
		require.Zero(w, w.used("batch_bytes"))
	})
}

func TestUploadsTakeOnlyTheOperatorsShare(t *testing.T) {
	run(t, nil, func(w *world) {
		first := w.dial(adminPort).send(unfinished("", "/admin/lists/blocked/add", 60*megabyte))
		w.call(adminPort, unfinished("", "/admin/lists/blocked/add", megabyte)).saysTryLater(http.StatusTooManyRequests, "too_many_bytes")
		w.call(adminPort, head("", "GET /metrics")).is(http.StatusOK)
		w.call(apiPort, post("shop", "/v1/messages", batch(200))).is(http.StatusAccepted)
		require.Equal(w, map[string]string{"operators": "batch_bytes"}, w.pressing())
		first.Close()
		require.Zero(w, w.used("batch_bytes"))
	})
}

// slowUsage holds up the reading of one tenant's usage.
type slowUsage struct {
	store.Store
	released chan struct{}
}

func (s *slowUsage) ScanCounters(ctx context.Context, from, to string) ([]store.Counter, error) {
	if strings.HasPrefix(from, "usage") && strings.Contains(from, "hog") {
		<-s.released
	}
	return s.Store.ScanCounters(ctx, from, to)
}

func TestOneTenantsSearchesHoldUpOnlyItsOwn(t *testing.T) {
	slow := new(slowUsage)
	run(t, func(o *node.Options) { slow.Store, slow.released, o.Store = o.Store, make(chan struct{}), slow }, func(w *world) {
		var waiting []*client
		for range 33 {
			waiting = append(waiting, w.dial(apiPort).send(head("hog", "GET /v1/usage")))
		}
		require.Equal(w, 1, w.used("searches"))
		w.call(apiPort, head("hog", "GET /v1/messages")).saysTryLater(http.StatusTooManyRequests, "too_many_requests")
		w.call(apiPort, head("hog", "GET /v1/replies")).is(http.StatusOK)
		w.call(apiPort, head("shop", "GET /v1/usage")).is(http.StatusOK)
		w.call(adminPort, head("", "GET /admin/messages")).is(http.StatusOK)
		require.Equal(w, map[string]string{"tenant hog": "searches"}, w.pressing())

		export := w.dial(adminPort).send(head("", "GET /admin/statement?tenant=hog"))
		require.Equal(w, 2, w.used("searches"))
		close(slow.released)
		for _, c := range append(waiting, export) {
			c.answer().is(http.StatusOK)
		}
		require.Zero(w, w.used("searches"))
	})
}
