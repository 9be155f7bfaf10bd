package admission

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const fractions = "tenants: [{name: half, rate: 0.5}, {name: odd, rate: 2.5}]"

func TestATenantsRateMayBeAFraction(t *testing.T) {
	for tenant, want := range map[string]int{"half": 1 + 10, "odd": 3 + 50} {
		f, accepted := setUp(t, fractions), 0
		for ; f.now.Sub(noon) <= 20*time.Second+100*time.Millisecond; f.now = f.now.Add(time.Millisecond) {
			if f.code(tenant, Request{}) == "ok" {
				accepted++
			}
		}
		assert.Equal(t, want, accepted, "the burst and 20 s of %s", tenant)
	}
}

func TestAFractionOfARateHoldsForTheWholeCluster(t *testing.T) {
	inCluster(t, fractions, func(t *testing.T, nodes []*fixture) {
		for tenant, want := range map[string]int{"half": 5, "odd": 25} {
			offer(nodes, tenant, 4*time.Second) // The burst goes first.
			assert.InDelta(t, want, offer(nodes, tenant, 10*time.Second), 1, tenant)
		}
	})
}
