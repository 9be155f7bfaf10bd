package api

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	address           = "127.0.0.1:8080"
	shopKey, otherKey = "shop-key-0123456789", "other-key-0123456789"
	phone             = "+8613800138000"
	hello             = `{"to":"+8613800138000","text":"hello"}`
)

func configWith(shop string) string {
	return `
tenants:
  - {name: other, api_key: ` + otherKey + `, sender: "10690002"}
  - {name: shop, api_key: ` + shopKey + `, sender: "10690001", prices: [{price: 0.05}], ` + shop + `}
channels:
  - {name: mobile, protocol: smpp, address: "127.0.0.1:2775", prices: [{price: 0.031}], accounts: [{name: main, login: up, password: secret}]}
`
}

// user is a tenant at a running port. Each exchange is held to the OpenAPI document.
type user struct {
	*rig.Rig
	t       *testing.T
	server  *Server
	http    *http.Client
	key     string
	onceKey string
}

// serve runs a test in virtual time, as the tenant shop with some more settings.
func serve(t *testing.T, shop string, test func(t *testing.T, u user)) {
	synctest.Test(t, func(t *testing.T) {
		r, network := rig.New(t, configWith(shop)), testkit.NewNetwork()
		s := New(Options{Config: r.Config, Admission: r.Admission, Committer: r.Committer, Catalog: r.Catalog, Store: r.Store, Eraser: r.Eraser, Log: zerolog.Nop()})
		r.Eraser.Start(s.Holders())
		listener, err := network.Listen("tcp", address)
		require.NoError(t, err)
		go func() { _ = s.Serve(listener) }()
		client := &http.Client{Transport: &http.Transport{DialContext: network.DialContext, ExpectContinueTimeout: time.Second}}
		t.Cleanup(func() {
			client.CloseIdleConnections()
			require.NoError(t, s.Shutdown(context.Background()))
			testkit.Advance(15 * time.Second) // fasthttp's janitor notices only when it wakes.
		})
		test(t, user{Rig: r, t: t, server: s, http: client, key: shopKey})
	})
}

func (u user) as(key string) user   { u.key = key; return u }
func (u user) once(key string) user { u.onceKey = key; return u }

type reply struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

func (u user) do(method, path, body string) reply {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), method, "http://"+address+path, strings.NewReader(body))
	require.NoError(u.t, err)
	request.Header.Set("Authorization", "Bearer "+u.key)
	request.Header.Set("Idempotency-Key", u.onceKey)
	response, err := u.http.Do(request)
	require.NoError(u.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(u.t, err)
	r := reply{u.t, response.StatusCode, response.Header, string(answer)}
	conform(u.t, request, body, r)
	return r
}

func (u user) get(path string) reply        { u.t.Helper(); return u.do("GET", path, "") }
func (u user) post(path, body string) reply { u.t.Helper(); return u.do("POST", path, body) }
func (u user) send(body string) reply       { u.t.Helper(); return u.post("/v1/messages", body) }

func ok[T any](r reply) (body T) {
	r.t.Helper()
	require.Less(r.t, r.status, 300, r.body)
	require.NoError(r.t, json.Unmarshal([]byte(r.body), &body))
	return body
}

func (r reply) sent() view.Sent {
	r.t.Helper()
	require.Equal(r.t, http.StatusAccepted, r.status, r.body)
	return ok[view.Sent](r)
}

func (r reply) refused(status int, code, field string) reply {
	r.t.Helper()
	var p view.Problem
	require.NoError(r.t, json.Unmarshal([]byte(r.body), &p))
	require.Equal(r.t, []any{status, code, field}, []any{r.status, p.Code, p.Field}, r.body)
	return r
}

// carrier accepts whatever it is given.
type carrier chan *committer.Delivery

func (c carrier) Send(deliveries []*committer.Delivery) {
	for _, delivery := range deliveries {
		c <- delivery
	}
}

// carry connects a carrier for a while, and returns the parts that it took.
func (u user) carry() []text.Segment { return u.carryBy("mobile/main") }

func (u user) carryBy(account string) (parts []text.Segment) {
	deliveries := make(carrier, 100)
	link := u.Committer.OpenCarrier(account, deliveries, cap(deliveries))
	defer link.Close(nil)
	for testkit.Advance(5 * time.Second); len(deliveries) > 0; {
		delivery := <-deliveries
		work := committer.Work{}
		for i := range delivery.Parts {
			segment := delivery.Parts[i].Segment
			segment.Body = append([]byte(nil), segment.Body...)
			parts = append(parts, segment)
			work.Outcomes = append(work.Outcomes, committer.Outcome{Delivery: delivery, Part: i, Answer: lifecycle.Answer{CarrierID: "c" + delivery.ID.String()}})
		}
		require.NoError(u.t, u.Committer.Do(&work))
	}
	return parts
}

func batchOf(n int, draft string) string {
	return `{"messages":[` + strings.Repeat(draft+",", n-1) + draft + `]}`
}
