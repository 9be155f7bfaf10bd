package admission

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
)

const prefixCount = 100_000

func BenchmarkAdmit(b *testing.B) {
	b.Run("one route", func(b *testing.B) { benchmark(b, setUp(b, "tenants: [{name: t0, sender: '10690000'}]")) })
	for _, routes := range []int{100, prefixCount} {
		b.Run(fmt.Sprintf("1000 tenants, a million blocked, %d routes", routes), func(b *testing.B) {
			f := setUpOn(b, catalogtest.Store(b), largeConfig(b, routes))
			numbers := make([]string, 1_000_000)
			for i := range numbers {
				numbers[i] = fmt.Sprintf("+86159%08d", i*7)
			}
			_, err := f.catalog.Edit(b.Context(), "ann", catalog.ListEdit{List: catalog.BlockList(""), Numbers: numbers})
			require.NoError(b, err)
			benchmark(b, f)
		})
	}
}

func largeConfig(b *testing.B, routes int) *model.Config {
	var yaml strings.Builder
	yaml.WriteString("routes: [{channels: [{name: c0}]}]\ntenants:\n")
	for i := range 1000 {
		fmt.Fprintf(&yaml, "- {name: t%d, sender: '1069%04d'}\n", i, i)
	}
	yaml.WriteString("channels:\n")
	for i := range 100 {
		fmt.Fprintf(&yaml, "- {name: c%d, LINK}\n", i)
	}
	cfg := parse(b, yaml.String())
	cfg.Routes = make([]model.Route, routes)
	for i := range prefixCount {
		route := &cfg.Routes[i%routes]
		route.Name, route.Channels = fmt.Sprint("r", i%routes), []model.Share{{Name: fmt.Sprint("c", i%100), Weight: 1, Tier: 1}}
		route.Match.Prefix = append(route.Match.Prefix, fmt.Sprintf("8613%05d", i))
	}
	return cfg.WithIdentities(model.Identities{})
}

func benchmark(b *testing.B, f *fixture) {
	random, to := rand.New(rand.NewPCG(1, 2)), make([]string, 1<<18)
	for i := range to {
		to[i] = fmt.Sprintf("8613%09d", random.IntN(1e9))
	}
	req := Request{Content: body("Your code is 481516. It is valid for five minutes.")}
	var decisions []Decision
	runtime.GC() // The garbage of setting up is not Admit's.
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		req.To = to[i%len(to):][:1]
		decisions = f.Admit(decisions[:0], f.config.Tenants[i%len(f.config.Tenants)], &req, noon)
		if decisions[0].Refusal != nil {
			b.Fatal(decisions[0].Refusal)
		}
	}
}
