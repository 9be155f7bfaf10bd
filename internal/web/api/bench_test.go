package api

import (
	"net/http"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
)

// BenchmarkSend is many callers of the handler, with the committer and a store in memory.
func BenchmarkSend(b *testing.B) {
	r := rig.New(b, configWith(""))
	s := New(Options{Config: r.Config, Admission: r.Admission, Committer: r.Committer})
	b.ReportAllocs()
	b.SetParallelism(32)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		var ctx fasthttp.RequestCtx
		ctx.Request.Header.SetMethod("POST")
		ctx.Request.Header.Set("Authorization", "Bearer "+shopKey)
		ctx.Request.SetRequestURI("/v1/messages")
		ctx.Request.SetBodyString(hello)
		for pb.Next() {
			if s.handle(&ctx); ctx.Response.StatusCode() != http.StatusAccepted {
				b.Error(ctx.Response.String())
				return
			}
		}
	})
}
