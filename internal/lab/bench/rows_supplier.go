package bench

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/valyala/fasthttp"
)

const (
	supplierRow = "supplier/http"
	// supplierWindow is the requests that each gateway may have open, and the connections on which receipts are pushed.
	supplierWindow = 64
	pushDelay      = 200 * time.Millisecond
)

func init() { register(45, row{name: supplierRow, run: httpSupplier}) }

// httpSupplier is sendsms, a request to a supplier, its pushed receipt and the dlr-url, in turns with Kannel's smsc = http.
func httpSupplier(ctx context.Context, s *suite) (measurement, error) {
	withPeers := func(measure func(supplier *reseller, dlrURL string, delivered func() int64) (measurement, error)) (measurement, error) {
		supplier, err := startReseller()
		if err != nil {
			return measurement{}, err
		}
		defer supplier.close()
		return withDLRServer(func(url string, delivered func() int64) (measurement, error) {
			return measure(supplier, url, delivered)
		})
	}
	theirs := func(immediateReply bool) row {
		return row{name: "kannel/smsc-http", run: func(ctx context.Context, s *suite) (measurement, error) {
			return withPeers(func(supplier *reseller, dlrURL string, delivered func() int64) (measurement, error) {
				return kannelToSupplier(ctx, s, immediateReply, supplier, dlrURL, delivered)
			})
		}}
	}
	ours := row{name: supplierRow, run: func(ctx context.Context, s *suite) (measurement, error) {
		return withPeers(func(supplier *reseller, dlrURL string, delivered func() int64) (measurement, error) {
			return onRig(setup{ending: supplier.channel}, func(ctx context.Context, r *rig) (measurement, error) {
				supplier.push("http://" + r.API + model.CallbackPath + callbackSecret)
				return throughput(ctx, r.gateway, r.newLoad(LoadOptions{Protocol: Kannel, dlrURL: dlrURL}), delivered)
			})(ctx, s)
		})
	}}
	found, err := s.inTurns(ctx, theirs(false), theirs(true), ours)
	if err != nil {
		return measurement{}, err
	}
	rival, m := fastest(found[:2]), found[2]
	s.print(ctx, theirs(false), rival)
	m.goals = []goal{multiple(m.rate/rival.rate, " Kannel doing the same", 2)}
	return m, nil
}

func kannelToSupplier(ctx context.Context, s *suite, immediateReply bool, supplier *reseller, dlrURL string, delivered func() int64) (m measurement, err error) {
	config := kannel.Config{SendURL: "http://" + supplier.Addr().String() + "/send?from=%p&to=%P&text=%b", Window: supplierWindow, ImmediateReply: immediateReply}
	if err := child.FreeAddresses(&config.Receipts); err != nil {
		return m, err
	}
	if config.Dir, err = s.tempDir(); err != nil {
		return m, err
	}
	defer os.RemoveAll(config.Dir)
	k, err := kannel.Start(ctx, config)
	if err != nil {
		return m, err
	}
	defer k.Stop()
	supplier.push("http://" + config.Receipts + "/")
	load := LoadOptions{Protocol: Kannel, Address: k.Address, Login: kannel.Username, Password: kannel.Password, From: sender, Duration: s.Duration, dlrURL: dlrURL}
	return throughput(ctx, k, newLoad(load), delivered)
}

const callbackSecret = "a-secret-for-the-benchmark-only"

// reseller accepts every message, and pushes its receipt a little later, in the form that Kannel's generic type reads.
type reseller struct {
	net.Listener
	owed    chan owedReceipt
	ctx     context.Context
	stop    context.CancelFunc
	pushers sync.WaitGroup
}

type owedReceipt struct {
	query string
	due   time.Time
}

func startReseller() (r *reseller, err error) {
	var ids atomic.Int64
	r = &reseller{owed: make(chan owedReceipt, 1<<20)}
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.Listener, err = serveHTTP(func(call *fasthttp.RequestCtx) {
		id := strconv.FormatInt(ids.Add(1), 10)
		call.SetBodyString("OK " + id)
		r.owed <- owedReceipt{"?dlr-mask=1&dlr-mid=" + id + "&to=" + url.QueryEscape(string(call.QueryArgs().Peek("to"))), time.Now().Add(pushDelay)}
	})
	return r, err
}

func (r *reseller) channel(*rig) string {
	return fmt.Sprintf(`  - name: web
    protocol: http
    address: "http://%s"
    window: %d
    options:
      callback_secret: %s
      request: {path: /send, query: {from: "{{.From}}", to: "{{.To}}", text: "{{.Text}}"}}
      answer: {patterns: {success: "^OK"}, id: "regex:^OK (.+)"}
      receipts: {id: "field:dlr-mid", status: "field:dlr-mask", states: {"1": delivered}}
    accounts: [{name: main}]
routes: [{channels: [web]}]
webhooks: {allow_networks: [127.0.0.1]}
`, r.Addr(), supplierWindow, callbackSecret)
}

// push repeats a receipt that is refused, as Kannel's is when it has yet to read the answer.
func (r *reseller) push(target string) {
	client := &fasthttp.Client{MaxConnsPerHost: supplierWindow}
	for range supplierWindow {
		r.pushers.Go(func() {
			var body []byte
			for r.ctx.Err() == nil {
				select {
				case receipt := <-r.owed:
					time.Sleep(time.Until(receipt.due))
					status, answer, err := client.Get(body[:0], target+receipt.query)
					if body = answer; err != nil || status/100 != 2 || bytes.HasPrefix(answer, []byte("Unknown")) {
						r.owed <- owedReceipt{receipt.query, time.Now().Add(pushDelay)}
					}
				case <-r.ctx.Done():
				}
			}
		})
	}
}

func (r *reseller) close() {
	r.stop()
	r.Close()
	r.pushers.Wait()
}
