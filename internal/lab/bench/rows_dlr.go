package bench

import (
	"context"
	"sync/atomic"

	"github.com/valyala/fasthttp"
)

const dlrRow = "http/dlr-url"

// dlrURL is sendsms until the message's dlr-url is called, in turns with Kannel doing the same.
func dlrURL(ctx context.Context, s *suite) (m measurement, err error) {
	const allowLoopback = "webhooks: {allow_networks: [127.0.0.1]}\n"
	kannel := func(immediateReply bool) row {
		return row{name: "kannel/dlr-url", run: func(ctx context.Context, s *suite) (measurement, error) {
			return withDLRServer(func(url string, delivered func() int64) (measurement, error) {
				return measureKannel(ctx, s, immediateReply, url, delivered)
			})
		}}
	}
	ours := row{name: dlrRow, run: onRig(setup{ending: func(*rig) string { return allowLoopback }}, func(ctx context.Context, r *rig) (measurement, error) {
		return withDLRServer(func(url string, delivered func() int64) (measurement, error) {
			return throughput(ctx, r.gateway, r.newLoad(LoadOptions{Protocol: Kannel, dlrURL: url}), delivered)
		})
	})}
	found, err := s.inTurns(ctx, kannel(false), kannel(true), ours)
	if err != nil {
		return m, err
	}
	rival, m := fastest(found[:2]), found[2]
	s.print(ctx, kannel(false), rival)
	m.goals = []goal{multiple(m.rate/rival.rate, " Kannel doing the same", 6)}
	return m, nil
}

// withDLRServer gives measure a dlr-url, and the count of its calls that say delivered.
func withDLRServer(measure func(url string, delivered func() int64) (measurement, error)) (measurement, error) {
	var delivered atomic.Int64
	server, err := serveHTTP(func(call *fasthttp.RequestCtx) {
		if string(call.QueryArgs().Peek("status")) == "1" {
			delivered.Add(1)
		}
	})
	if err != nil {
		return measurement{}, err
	}
	defer server.Close()
	return measure("http://"+server.Addr().String()+"/dlr?status=%d&to=%p", delivered.Load)
}
