package admission

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog/catalogtest"
)

const limited = "tenants: [{name: shop, rate: 100}, {name: slow, rate: 1}, {name: free, rate: 0}]"

func batch(recipients int) Request { return Request{To: slices.Repeat([]string{mobile}, recipients)} }

func TestARateAllowsABurstAndRefusesRealExcess(t *testing.T) {
	f := setUp(t, limited)
	for range 49 {
		require.Equal(t, "ok", f.code("shop", Request{Content: body(strings.Repeat("x", 200))}))
	}
	assert.Equal(t, "rate_exceeded", f.code("shop", batch(3)))
	assert.Equal(t, "ok", f.code("shop", batch(2)), "the refused request used nothing")
	f.Apply(parse(t, limited))
	assert.Equal(t, "rate_exceeded", f.code("shop", Request{}), "a reload gives no new burst")
	f.now = f.now.Add(10 * time.Millisecond)
	assert.Equal(t, "ok", f.code("shop", Request{}))
	assert.Equal(t, "ok", f.code("free", batch(5000)))
	assert.Equal(t, "ok", f.code("free", batch(5000)))
}

func TestABatchLargerThanTheBurstIsPaidForAfterwards(t *testing.T) {
	f := setUp(t, limited)
	assert.Equal(t, "ok", f.code("shop", batch(1050)))
	f.now = noon.Add(9400 * time.Millisecond)
	assert.Equal(t, "rate_exceeded", f.code("shop", Request{}))
	assert.Equal(t, "rate_exceeded", f.code("shop", batch(1050)))
	f.now = noon.Add(9600 * time.Millisecond)
	assert.Equal(t, "ok", f.code("shop", Request{}))
}

func inCluster(t *testing.T, yaml string, test func(t *testing.T, nodes []*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		s, cfg := catalogtest.Shared{Store: catalogtest.Store(t)}, parse(t, yaml)
		nodes := []*fixture{setUpOn(t, s, cfg), setUpOn(t, s, cfg), setUpOn(t, s, cfg)}
		time.Sleep(5 * time.Second)
		test(t, nodes)
	})
}

// offer tries 200 messages a second at each node, and counts those accepted.
func offer(nodes []*fixture, tenant string, d time.Duration) (accepted int) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		for _, node := range nodes {
			if node.code(tenant, Request{}) == "ok" {
				accepted++
			}
		}
	}
	return accepted
}

func TestARateHoldsForTheWholeCluster(t *testing.T) {
	inCluster(t, limited, func(t *testing.T, nodes []*fixture) {
		assert.LessOrEqual(t, offer(nodes, "shop", time.Second), 250, "a second, the burst, and two more nodes' holdings")
		assert.InDelta(t, 1000, offer(nodes, "shop", 10*time.Second), 20)
		assert.InDelta(t, 1000, offer(nodes[:1], "shop", 10*time.Second), 60, "one node can use it all")
		assert.InDelta(t, 13, offer(nodes, "slow", 10*time.Second), 1)
	})
}

func TestALargeBatchAtOneNodeIsPaidForAtAll(t *testing.T) {
	inCluster(t, limited, func(t *testing.T, nodes []*fixture) {
		assert.Equal(t, "ok", nodes[0].code("shop", batch(1100)))
		synctest.Wait()
		assert.Equal(t, 50, offer(nodes, "shop", 9*time.Second), "only what the other two held")
		assert.Positive(t, offer(nodes, "shop", 2*time.Second))
	})
}

func TestAChannelWhoseReceiptsReachAnotherNodeIsNotDemoted(t *testing.T) {
	const yaml = "channels: [{name: a, LINK}, {name: b, LINK}]\nroutes: [{channels: [{name: a}, {name: b}]}]"
	inCluster(t, yaml, func(t *testing.T, nodes []*fixture) {
		for range 5 {
			nodes[0].Rules().Observe("a", 100, 0, 0, message.At(time.Now()))
			nodes[1].Rules().Observe("a", 0, 90, 10, message.At(time.Now()))
			time.Sleep(20 * time.Second)
		}
		for _, node := range nodes {
			assert.InDelta(t, 0.9, *node.Router().Routes(time.Now())[0].Channels[0].DeliveryRate, 0.001)
		}
	})
}

func of(class model.Class, req Request) Request {
	req.Class = &class
	return req
}

func TestALowerClassNeverUsesUpAHigherOnesRate(t *testing.T) {
	f := setUp(t, limited)
	assert.Equal(t, "ok", f.code("shop", of(model.Marketing, batch(5000))))
	assert.Equal(t, "ok", f.code("shop", of(model.Transactional, batch(1000))))
	for range 100 {
		require.Equal(t, "ok", f.code("shop", of(model.OTP, Request{})))
	}
	assert.Equal(t, "rate_exceeded", f.code("shop", of(model.OTP, Request{})))
	f.now = noon.Add(59 * time.Second)
	assert.Equal(t, "rate_exceeded", f.code("shop", of(model.Marketing, Request{})), "marketing pays for all three")
	f.now = noon.Add(61 * time.Second)
	assert.Equal(t, "ok", f.code("shop", of(model.Marketing, Request{})))
}

func TestAScheduledBatchDoesNotRefuseItsClassNow(t *testing.T) {
	f := setUp(t, limited)
	tomorrow := of(model.OTP, batch(5000))
	tomorrow.SendAt = noon.Add(24 * time.Hour)
	assert.Equal(t, "ok", f.code("shop", tomorrow))
	assert.Equal(t, "ok", f.code("shop", of(model.OTP, Request{})))
	assert.Equal(t, "rate_exceeded", f.code("shop", tomorrow))
}

func TestTheRateHoldsForAllClassesTogether(t *testing.T) {
	f := setUp(t, limited)
	var accepted [model.ClassCount]int
	for tick := range 6000 {
		f.now = noon.Add(time.Duration(tick) * 10 * time.Millisecond)
		for class, every := range [...]int{model.OTP: 4, model.Transactional: 2, model.Marketing: 1} {
			if tick%every == 0 && f.code("shop", of(model.Class(class), Request{})) == "ok" {
				accepted[class]++
			}
		}
	}
	assert.Equal(t, []int{1500, 3000}, accepted[:model.Marketing])
	assert.InDelta(t, 1600, accepted[model.Marketing], 5, "what is left of 6,000, and the burst")
}

func TestABatchAtOneNodeRefusesNoCodeAtAny(t *testing.T) {
	inCluster(t, limited, func(t *testing.T, nodes []*fixture) {
		assert.Equal(t, "ok", nodes[0].code("shop", of(model.Marketing, batch(5000))))
		for range 100 {
			time.Sleep(50 * time.Millisecond)
			for _, node := range nodes {
				require.Equal(t, "ok", node.code("shop", of(model.OTP, Request{})))
			}
		}
		assert.Equal(t, "rate_exceeded", nodes[1].code("shop", of(model.Marketing, Request{})))
	})
}
