package bench

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
	"golang.org/x/time/rate"
)

const (
	waitingPlans = 1_000_000
	// The wait outlasts the sending, so that all of them are waiting at once.
	plansPerSecond, plansPerRequest = 20_000, 1000
	planWait                        = (waitingPlans/plansPerSecond + 5) * time.Second
	firstPlanned                    = 8613800000000
)

func init() {
	config := setup{otherLogins: channelNames(2), ending: func(r *rig) string {
		return fmt.Sprintf("%sroutes: [{channels: [out, {name: out1, tier: 2}]}]\nplans: [{name: code, steps: [{medium: sms, wait: %v}, {medium: sms}]}]\n", r.otherChannels(""), planWait)
	}}
	register(46, row{name: "plans", run: onRig(config, plans)})
}

// plans measures how late second steps reach the carrier, when no first step is ever reported.
func plans(ctx context.Context, r *rig) (m measurement, err error) {
	var posted [waitingPlans / plansPerRequest]atomic.Int64
	var latest, earliest, second atomic.Int64
	earliest.Store(math.MaxInt64)
	r.Carrier.OnSubmit(func(part testkit.Part) testkit.Outcome {
		if part.Login == login {
			return testkit.Outcome{NoReceipt: true}
		}
		number, _ := strconv.Atoi(strings.TrimPrefix(part.Recipient(), "+")) // It is one of ours.
		late := int64(time.Since(time.Unix(0, posted[(number-firstPlanned)/plansPerRequest].Load())) - planWait)
		latest.Store(max(latest.Load(), late))
		earliest.Store(min(earliest.Load(), late))
		second.Add(1)
		return testkit.Outcome{}
	})
	api, turns := client.Client{URL: "http://" + r.API, Key: apiKey}, rate.NewLimiter(plansPerSecond/plansPerRequest, 1)
	var resident []string
	for i := range posted {
		draft := view.Draft{Plan: "code", Text: defaultText}
		for j := range plansPerRequest {
			draft.To = append(draft.To, "+"+strconv.Itoa(firstPlanned+i*plansPerRequest+j))
		}
		if err := turns.Wait(ctx); err != nil {
			return m, err
		}
		posted[i].Store(time.Now().UnixNano())
		if _, err := api.Send(ctx, "", &view.Send{Draft: draft}); err != nil {
			return m, err
		}
		if (i+1)%(len(posted)/4) == 0 {
			usage, _ := r.gateway.Usage() // A failure shows below.
			resident = append(resident, fmt.Sprint(usage.Resident/1e6))
		}
	}
	if err := awaitCount(ctx, planWait, "second steps", waitingPlans, second.Load); err != nil {
		return m, err
	}
	if earliest.Load() < -int64(time.Millisecond) {
		return m, fmt.Errorf("a step began %v early", -time.Duration(earliest.Load()))
	}
	usage, err := r.gateway.Usage()
	m.peak, m.goals = usage.Peak, []goal{under("the latest step", time.Duration(latest.Load()), time.Second), within(usage.Peak, 600e6)}
	m.note = "MB after each 250,000: " + strings.Join(resident, ", ")
	return m, err
}
