package committer_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const (
	neighbours = shop + `  - {name: bank, api_key: bank-key}
  - {name: taxi, api_key: taxi-key}
  - {name: mall, api_key: mall-key}
` + oneChannel
)

func after(d time.Duration) option {
	return func(r *admission.Request) { r.SendAt = time.Now().Add(d) }
}

func inCampaign(id string) option { return func(r *admission.Request) { r.Campaign = id } }

// offer sends one request, and returns its refusal's code or "ok".
func (w *world) offer(tenant string, options ...option) string {
	req := admission.Request{To: []string{phone}, Content: text.Content{Body: "hello"}}
	for _, option := range options {
		option(&req)
	}
	var work committer.Work
	for _, decision := range w.Admission.Admit(nil, w.Config.Tenant(tenant), &req, time.Now()) {
		if decision.Refusal != nil {
			return decision.Refusal.Code
		}
		work.Submits = append(work.Submits, committer.Submit{Message: decision.Message})
	}
	if w.do(&work); work.Submits[0].Refusal != nil {
		return work.Submits[0].Refusal.Code
	}
	return "ok"
}

// fill sends ten at a time until the tenant is refused, and counts those accepted.
func (w *world) fill(tenant string, options ...option) (accepted int) {
	for ; accepted < 1000 && w.offer(tenant, append(options, to(phones(10)...))...) == "ok"; accepted += 10 {
	}
	return accepted
}

// waiting gives the depths that are shown, by tenant and kind.
func (w *world) waiting() map[string]int64 {
	wait(2 * time.Second)
	depths := map[string]int64{}
	for _, q := range w.Committer.Queues() {
		depths[q.Tenant+" "+q.KindName()] += q.Depth
	}
	return depths
}

// pause keeps the committer in a commit until resume, and then passes each commit's changes to see.
func (w *world) pause(see func([]*store.Change)) (resume func()) {
	gate := make(chan struct{})
	w.Faults.OnCommit(func(batch *store.Batch) (bool, error) {
		<-gate
		if len(batch.Changes) > 0 { // The folds commit on another goroutine, and change no record.
			see(batch.Changes)
		}
		return true, nil
	})
	w.Committer.Post(new(committer.Work))
	synctest.Wait()
	return func() {
		close(gate)
		synctest.Wait()
	}
}

func TestAllThatWaitsIsCountedByTenantAndSurvivesACrash(t *testing.T) {
	run(t, neighbours, func(t *testing.T, w *world) {
		carrier, webhook := w.carrier("a", 8), w.webhook()
		w.send("hello")
		carrier.accept(carrier.one(), "A")
		w.receipt("a", "A", protocol.Delivered)
		webhook.end(refusal(webhook.one(), 0, protocol.Retry))
		w.send("hello")
		carrier.end(refusal(carrier.one(), 0, protocol.Retry))
		w.send("", fragment(1, 2, 1, "half"))
		require.Equal(t, "ok", w.offer("bank", to(phones(7)...), after(time.Hour)))
		w.Crash()
		depths := map[string]int64{}
		for _, q := range w.Committer.Queues() {
			depths[q.Tenant+" "+q.KindName()] += q.Depth
		}
		require.Equal(t, map[string]int64{"shop retrying": 1, "shop delayed": 1, "shop joining": 1, "bank scheduled": 7}, depths)
		require.Contains(t, w.metrics(), `shortwire_tenant_waiting{tenant="bank"} 7`)
		require.Contains(t, w.metrics(), `shortwire_bound_used{bound="waiting_messages"} 10`)
		wait(time.Hour)
		require.EqualValues(t, 7, w.waiting()["bank send"])
	})
}

func TestATenantThatFillsTheQueuesRefusesOnlyItself(t *testing.T) {
	for name, how := range map[string]option{"queued": func(*admission.Request) {}, "scheduled": after(24 * time.Hour)} {
		t.Run(name, func(t *testing.T) {
			run(t, neighbours+"overload: {max_queued: 200}", func(t *testing.T, w *world) {
				require.Equal(t, 200, w.fill("shop", class(model.OTP), how))
				w.Crash()
				require.Equal(t, "queue_full", w.offer("shop", class(model.OTP)))
				require.Equal(t, "ok", w.offer("bank", class(model.Marketing)))
				pressures := w.Metrics.Pressures()
				require.Len(t, pressures, 1)
				require.Equal(t, "shop waiting_messages", pressures[0].Tenant+" "+pressures[0].Bound)

				require.Equal(t, 100, w.fill("bank", class(model.OTP), how), "half, as two want more")
				require.Equal(t, 50, w.fill("taxi", class(model.OTP), how), "a quarter, far past the limit")
				require.Equal(t, "ok", w.offer("mall", class(model.Marketing)))
			})
		})
	}
}

func TestATenantsMarketingNeverRefusesItsCodes(t *testing.T) {
	run(t, neighbours+"overload: {max_queued: 200}", func(t *testing.T, w *world) {
		require.Equal(t, "ok", w.offer("shop", class(model.Marketing), to(phones(500)...)))
		require.Equal(t, "queue_full", w.offer("shop", class(model.Marketing)))
		require.Equal(t, "ok", w.offer("shop", class(model.Transactional)))
		require.Equal(t, 10, w.fill("shop", class(model.OTP)))
	})
}

func TestTheTenantThatFillsTheDiskIsRefusedFirst(t *testing.T) {
	run(t, neighbours+"overload: {min_free_disk: 100MB}", func(t *testing.T, w *world) {
		w.Faults.SetFree(290e6)
		require.Equal(t, "ok", w.offer("bank", to(phones(100)...)))
		require.Equal(t, "ok", w.offer("shop", class(model.OTP), to(phones(10_000)...)))
		wait(2 * time.Second)
		require.Equal(t, "disk_full", w.offer("shop", class(model.OTP)))
		require.Equal(t, "ok", w.offer("bank", class(model.Marketing)))
		w.Faults.SetFree(310e6)
		wait(2 * time.Second)
		require.Equal(t, "ok", w.offer("shop", class(model.Marketing)))
	})
}

func TestACancelledCampaignStopsWaitingAtOnce(t *testing.T) {
	for _, crash := range []bool{false, true} {
		run(t, neighbours, func(t *testing.T, w *world) {
			w.send("sale", to(phones(600)...), inCampaign("spring"), after(24*time.Hour))
			w.send("sale", to(phones(5)...), inCampaign("spring"))
			w.send("sale", inCampaign("summer"), after(24*time.Hour))
			require.Equal(t, "ok", w.offer("bank", inCampaign("spring"), after(time.Hour)))
			_, err := w.Catalog.SetCampaignState(t.Context(), "test", "shop", "spring", catalog.Cancelled)
			require.NoError(t, err)
			if crash {
				w.Crash()
			}
			require.Equal(t, map[string]int64{"shop scheduled": 1, "shop outbox": 605, "bank scheduled": 1}, w.waiting())
			require.EqualValues(t, 605, w.usage()[usage.Cancelled])
		})
	}
}

func TestAScheduledCodeWakesAheadOfOthersThatFellDue(t *testing.T) {
	run(t, neighbours, func(t *testing.T, w *world) {
		w.send("flood", class(model.OTP), to(phones(3000)...), after(time.Minute))
		work, ids := w.work("bank", "code", class(model.OTP), after(time.Minute+time.Second))
		w.do(work)
		woken, ahead := 0, -1
		resume := w.pause(func(changes []*store.Change) {
			for _, c := range changes {
				if c.ID == ids[0] {
					ahead = woken
				}
			}
			woken += len(changes)
		})
		wait(2 * time.Minute)
		resume()
		require.Equal(t, 3001, woken)
		require.Zero(t, ahead)
	})
}

func TestRoundsAreSharedByClassAndThenByTenant(t *testing.T) {
	run(t, neighbours, func(t *testing.T, w *world) {
		var rounds []map[string]int
		resume := w.pause(func(changes []*store.Change) {
			round := map[string]int{}
			for _, c := range changes {
				round[fmt.Sprint(c.Message.Tenant, " ", c.Message.Class)]++
			}
			if len(round) > 0 {
				rounds = append(rounds, round)
			}
		})
		post := func(tenant string, c model.Class, requests, size int) {
			for range requests {
				work, _ := w.work(tenant, "hello", class(c), to(phones(size)...))
				w.Committer.Post(work)
			}
		}
		post("shop", model.Marketing, 1, 2000)
		post("shop", model.Transactional, 32, 32)
		post("taxi", model.Transactional, 8, 32)
		post("shop", model.OTP, 1, 1)
		resume()
		require.Equal(t, []map[string]int{
			{"shop otp": 1, "shop transactional": 256, "taxi transactional": 256},
			{"shop transactional": 512, "shop marketing": 2000},
			{"shop transactional": 256},
		}, rounds)
	})
}

func TestLargeBatchesTakeAQuarterOfTheTimeWhileOthersSend(t *testing.T) {
	for others, want := range map[bool]time.Duration{false: 300 * time.Millisecond, true: 900 * time.Millisecond} {
		run(t, neighbours, func(t *testing.T, w *world) {
			if others {
				require.Equal(t, "ok", w.offer("bank"))
			}
			w.Faults.OnCommit(func(batch *store.Batch) (bool, error) {
				time.Sleep(time.Duration(len(batch.Changes)/600) * 100 * time.Millisecond)
				return true, nil
			})
			began := time.Now()
			for range 3 {
				require.Equal(t, "ok", w.offer("shop", class(model.OTP), to(phones(600)...)))
			}
			require.Equal(t, want, time.Since(began))
		})
	}
}

func TestACodesReceiptOvertakesThoseOfMarketing(t *testing.T) {
	run(t, shop+oneChannel, func(t *testing.T, w *world) {
		carrier := w.carrier("a", 100)
		w.send("sale", class(model.Marketing), to(phones(20)...))
		for _, d := range carrier.take() {
			carrier.end(refusal(d, 0, protocol.Permanent))
		}
		code := w.send("code", class(model.OTP))
		carrier.end(refusal(carrier.one(), 0, protocol.Permanent))
		w.Crash()
		webhook := &sender{world: w}
		webhook.Link = w.Committer.OpenTenant("shop", committer.ViaWebhook, text.Standard, webhook, 1)
		first := webhook.one()
		require.Equal(t, code, first.Event.Message)

		webhook.end(refusal(first, 0, protocol.Retry))
		second := webhook.one()
		wait(2 * time.Second)
		webhook.accept(second)
		require.Equal(t, code, webhook.one().Event.Message, "it keeps its class for the next try")
	})
}

func TestShortIDsNeverWaitForTheStore(t *testing.T) {
	run(t, shop+oneChannel+listener, func(t *testing.T, w *world) {
		resume := w.pause(func([]*store.Change) {})
		var last uint32
		for id, err := w.Committer.ShortID(); err == nil; id, err = w.Committer.ShortID() {
			last = id
		}
		require.EqualValues(t, 1<<16, last)
		resume()
		id, err := w.Committer.ShortID()
		require.NoError(t, err)
		require.Equal(t, last+1, id)
	})
}

func TestNewCampaignIDsAreLimitedForTheDay(t *testing.T) {
	run(t, neighbours, func(t *testing.T, w *world) {
		var all committer.Work
		for i := range billing.MaxCampaigns {
			work, _ := w.work("shop", "sale", class(model.Marketing), inCampaign(fmt.Sprint(i)))
			all.Submits = append(all.Submits, work.Submits...)
		}
		w.do(&all)
		w.expectStatus(all.Submits[billing.MaxCampaigns-1].Message.ID, message.Queued)
		require.Equal(t, "too_many_campaigns", w.offer("shop", class(model.Marketing), inCampaign("new")))
		require.Equal(t, "ok", w.offer("shop", class(model.Marketing), inCampaign("7")))
		require.Equal(t, "ok", w.offer("shop", class(model.OTP), inCampaign("new")))
		require.Equal(t, "ok", w.offer("bank", class(model.Marketing), inCampaign("new")))
		wait(24 * time.Hour)
		require.Equal(t, "ok", w.offer("shop", class(model.Marketing), inCampaign("new")))
	})
}
