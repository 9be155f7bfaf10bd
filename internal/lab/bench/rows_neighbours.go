package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/nuisance"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	neighboursMemory, neighboursDescriptors = 1_000_000_000, 4096
	// The tenants share one account, whose rate makes a flood wait in the gateway.
	sharedRate      = "rate: 10000"
	codesPerSecond  = 100
	codeAlone       = 50 * time.Millisecond
	codeAllTogether = 250 * time.Millisecond
	codeArrival     = 10 * time.Second
)

func init() {
	clients := nuisance.Clients()
	for _, c := range clients {
		register(85, row{name: "neighbours/" + c.Name, run: neighbours(codeAlone, c)})
	}
	register(85, row{name: "neighbours/together", run: neighbours(codeAllTogether, clients...)})
}

// neighbours makes the body of a row that times one tenant's codes while clients misbehave.
func neighbours(limit time.Duration, clients ...nuisance.Client) func(context.Context, *suite) (measurement, error) {
	return func(ctx context.Context, s *suite) (measurement, error) {
		deadAddress, release, err := child.RefusingAddress()
		if err != nil {
			return measurement{}, err
		}
		defer release()
		config := setup{
			in: "smpp", AccountKeys: sharedRate, OtherTenants: nuisance.Tenants(clients, deadAddress),
			limits: &child.Limits{Memory: neighboursMemory, Descriptors: neighboursDescriptors},
		}
		return onRig(config, func(ctx context.Context, r *rig) (measurement, error) {
			return (&neighbourhood{rig: r, clients: clients, tallies: make([]*nuisance.Tally, len(clients))}).measure(ctx, limit)
		})(ctx, s)
	}
}

// neighbourhood is one run of clients that misbehave beside the rig's tenant.
type neighbourhood struct {
	*rig
	clients []nuisance.Client
	tallies []*nuisance.Tally
	answers nuisance.Answers
	// times are of the rig's tenant's codes, and ownTimes of those that clients send.
	times, ownTimes histogram
}

func (n *neighbourhood) measure(ctx context.Context, limit time.Duration) (m measurement, err error) {
	n.Carrier.OnSubmit(n.timeCode)
	watching, stop := context.WithCancel(ctx)
	peak := make(chan int64)
	go func() {
		most := n.gateway.WatchPeak(watching, neighboursMemory)
		stop()
		peak <- most
	}()
	err = n.run(watching)
	stop()
	m.peak = <-peak
	if code, ended := n.gateway.ExitCode(); m.peak > neighboursMemory {
		return m, fmt.Errorf("the gateway passed its %d MB, and was stopped at %d MB", int(neighboursMemory/1e6), m.peak/1e6)
	} else if ended {
		return m, fmt.Errorf("the gateway ended with status %d: %s", code, n.gateway.Tail())
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return m, fmt.Errorf("%w; codes: %s; %s", err, &n.answers, n.heard())
	}
	m.goals, m.note = codeGoals("", &n.times, limit, &n.answers), "stayed up; "+n.heard()
	if own := n.ownAnswers(); len(own) > 0 {
		m.goals = append(m.goals, codeGoals("own ", &n.ownTimes, limit, own...)...)
	}
	return m, nil
}

func (n *neighbourhood) timeCode(part testkit.Part) testkit.Outcome {
	if tenant, due, isCode := nuisance.ReadCode(part.Segment.Body); tenant == tenantName {
		n.times.add(part.Time.Sub(due))
	} else if isCode {
		n.ownTimes.add(part.Time.Sub(due))
	}
	return testkit.Outcome{}
}

// run ends when the clients have left, and every code that was accepted has reached the carrier.
func (n *neighbourhood) run(ctx context.Context) error {
	length := n.suite.Duration * 4 / 5
	for _, c := range n.clients {
		if c.Slow {
			length = 2 * n.suite.Duration
		}
	}
	target := nuisance.Target{Network: testkit.TCP{}, API: n.API, SMPP: n.Listener}
	// In this process, the clients' thousands of goroutines would delay the codes and the carrier that time the gateway.
	args := []string{"bench", MisbehaveCommand, n.API, n.Listener, length.String()}
	for _, c := range n.clients {
		args = append(args, c.Name)
	}
	var group errgroup.Group
	group.Go(func() error {
		tallies, err := exec.CommandContext(ctx, n.suite.Binary, args...).Output()
		if err != nil {
			return fmt.Errorf("the clients: %w", err)
		}
		return json.Unmarshal(tallies, &n.tallies)
	})
	sending, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	nuisance.CodeSender{Target: target, Tenant: tenantName, Key: apiKey, PerSecond: codesPerSecond}.Send(sending, &n.answers)
	if err := group.Wait(); err != nil {
		return err
	}
	accepted, _ := countCodes(&n.answers)
	ownAccepted, _ := countCodes(n.ownAnswers()...)
	return errors.Join(
		// One that has begun to stop is not up, though its process is still there.
		n.gateway.Await(ctx, "the gateway to be ready after the clients", n.ready),
		awaitCount(ctx, codeArrival, "codes reached the carrier", accepted, n.times.count),
		awaitCount(ctx, codeArrival, "of the clients' own codes reached the carrier", ownAccepted, n.ownTimes.count),
	)
}

// MisbehaveCommand is the hidden command under bench that calls Misbehave.
const MisbehaveCommand = "misbehave"

// Misbehave runs the named clients together against a gateway on loopback, and writes their tallies as JSON.
func Misbehave(ctx context.Context, out io.Writer, api, smpp string, length time.Duration, names []string) error {
	clients := slices.DeleteFunc(nuisance.Clients(), func(c nuisance.Client) bool { return !slices.Contains(names, c.Name) })
	tallies := make([]*nuisance.Tally, len(clients))
	var group errgroup.Group
	for i, c := range clients {
		group.Go(func() (err error) {
			tallies[i], err = c.Run(ctx, nuisance.Target{Network: testkit.TCP{}, API: api, SMPP: smpp}, nuisance.Effort{Length: length, Scale: 1})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(tallies)
}

// ownAnswers has an item for each client that sent codes of its own.
func (n *neighbourhood) ownAnswers() (all []*nuisance.Answers) {
	for _, tally := range n.tallies {
		if accepted, refused := countCodes(&tally.Codes); accepted+refused > 0 {
			all = append(all, &tally.Codes)
		}
	}
	return all
}

// heard says what a client that ran alone was answered.
func (n *neighbourhood) heard() string {
	if len(n.tallies) > 1 || n.tallies[0] == nil {
		return fmt.Sprint(len(n.tallies), " clients")
	}
	return "the client: " + n.tallies[0].Answers.String()
}

// countCodes counts a code that got no answer as refused.
func countCodes(answers ...*nuisance.Answers) (accepted, refused int64) {
	for _, a := range answers {
		yes, no := a.Count(nuisance.Accepted)
		accepted, refused = accepted+yes, refused+no
	}
	return accepted, refused
}

func codeGoals(whose string, times *histogram, limit time.Duration, answers ...*nuisance.Answers) []goal {
	accepted, refused := countCodes(answers...)
	var causes []string
	for _, a := range answers {
		if _, refused := countCodes(a); refused > 0 {
			causes = append(causes, " ("+a.String()+")")
		}
	}
	goals := []goal{{fmt.Sprintf("%d of %d %scodes refused%s", refused, accepted+refused, whose, strings.Join(causes, "")), "none", refused == 0}}
	if times.count() > 0 {
		goals = append(goals, under(whose+"p99", times.quantile(0.99), limit))
	}
	return goals
}
