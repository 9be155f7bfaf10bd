package bench

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/valyala/fasthttp"
)

func init() {
	register(20,
		row{name: "http/single", times: 3, rival: true, run: loadRow(setup{}, LoadOptions{Protocol: HTTP})},
		row{name: "http/batch", times: 10, rival: true, run: loadRow(setup{}, LoadOptions{Protocol: HTTP, Batch: 100, Connections: 16})},
		row{name: "http/batch-1000", run: loadRow(setup{}, LoadOptions{Protocol: HTTP, Batch: 1000, Connections: 4})},
		row{name: "http/keyed", times: 3, rival: true, run: loadRow(setup{}, LoadOptions{Protocol: HTTP, keyed: true})},
		row{name: "http/template", run: onRig(setup{}, templated)},
		row{name: "http/kannel", run: compatible(Kannel)},
		row{name: "http/jasmin", run: compatible(Jasmin)},
		row{name: "http/webhook", run: webhooks},
		row{name: dlrRow, run: dlrURL},
	)
}

// compatible sends requests like the yardstick's, which ask for no receipt.
func compatible(protocol string) func(context.Context, *suite) (measurement, error) {
	return onRig(setup{}, func(ctx context.Context, r *rig) (measurement, error) {
		return throughput(ctx, r.gateway, r.newLoad(LoadOptions{Protocol: protocol}), r.submitted)
	})
}

func templated(ctx context.Context, r *rig) (m measurement, err error) {
	if _, err := call(r.API+"/v1/templates", `{"name": "shipped", "text": "Your order {text} has shipped and should arrive on Thursday."}`); err != nil {
		return m, err
	}
	if _, err := call(r.Admin+"/admin/templates/review", `{"tenant": "shop", "name": "shipped", "approve": true}`); err != nil {
		return m, err
	}
	return throughput(ctx, r.gateway, r.newLoad(LoadOptions{Protocol: HTTP, template: "shipped", Text: "20481"}), r.reported)
}

// webhooks counts a message when its tenant has been told of its delivery.
func webhooks(ctx context.Context, s *suite) (measurement, error) {
	var delivered atomic.Int64
	listener, err := serveHTTP(func(call *fasthttp.RequestCtx) {
		if bytes.Contains(call.PostBody(), []byte(`delivered"`)) {
			delivered.Add(1)
		}
	})
	if err != nil {
		return measurement{}, err
	}
	defer listener.Close()
	return onRig(setup{TenantKeys: webhookKeys(listener.Addr().String())}, func(ctx context.Context, r *rig) (measurement, error) {
		return throughput(ctx, r.gateway, r.newLoad(LoadOptions{Protocol: HTTP}), delivered.Load)
	})(ctx, s)
}

// serveHTTP serves on a free loopback port until the listener is closed.
func serveHTTP(handler fasthttp.RequestHandler) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		go func() { _ = fasthttp.Serve(listener, handler) }() // It returns when the listener closes.
	}
	return listener, err
}

func webhookKeys(address string) string {
	return fmt.Sprintf(`webhook: {url: "http://%s/sms", secret: whsec_YS1zZWNyZXQtZm9yLXRoZS1iZW5jaG1hcmstb25seQ==}`, address)
}
