package api

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
)

// BenchmarkSend is many callers of the handler, with the committer and a store in memory.
func BenchmarkSend(b *testing.B) {
	r := rig.New(b, configWith(""))
	s := New(Options{Config: r.Config, Admission: r.Admission, Committer: r.Committer, Catalog: r.Catalog, Store: r.Store})
	b.Cleanup(func() { require.NoError(b, s.Shutdown(context.Background())) })
	_, generated, err := r.Catalog.Keys.Create(b.Context(), catalog.KeyManager{}, "shop", catalog.KeyRequest{})
	require.NoError(b, err)
	b.Run("configured key", func(b *testing.B) { sendInParallel(b, s, shopKey) })
	b.Run("generated key", func(b *testing.B) { sendInParallel(b, s, generated) })
}

func sendInParallel(b *testing.B, s *Server, key string) {
	b.ReportAllocs()
	b.SetParallelism(32)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		var ctx fasthttp.RequestCtx
		ctx.Request.Header.SetMethod("POST")
		ctx.Request.Header.Set("Authorization", "Bearer "+key)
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
