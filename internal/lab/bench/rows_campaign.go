package bench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
)

const (
	campaignRows = 1_000_000
	campaignTime = 20 * time.Second
	// senderMemory is less than the sender would need to hold the rows.
	senderMemory = 100e6
)

func init() {
	register(70,
		row{name: "campaign/queued", run: onRig(setup{AccountKeys: "rate: 1000"}, campaign(campaignRows, (*rig).marketingStored))},
		row{name: "campaign/delivered", run: onRig(setup{}, campaign(campaignRows, (*rig).reported))},
	)
}

// marketingStored is 0 when the gateway does not say.
func (r *rig) marketingStored() int64 {
	page, _ := call(r.Admin+"/metrics", "")
	return int64(child.Metric(page, `shortwire_messages_accepted_total{class="marketing"}`))
}

// campaign times the command from its start to its end, preview included, while the
// gateway delivers. Every row has its own text, and the numbers are in no order.
func campaign(rows int, finished func(*rig) int64) func(context.Context, *rig) (measurement, error) {
	return func(ctx context.Context, r *rig) (measurement, error) {
		dir := filepath.Join(r.dir, "sender")
		list := filepath.Join(dir, "recipients.csv")
		if err := errors.Join(os.Mkdir(dir, 0o700), writeRecipients(list, rows)); err != nil {
			return measurement{}, err
		}
		var peak float64
		start := time.Now()
		m, err := metered(r.gateway, func() (int64, error) {
			send, err := child.Start(dir, r.suite.Binary, "send", "--api", r.API, "--api-key", apiKey,
				"--file", list, "--text", "Hello {name}, your voucher is {code}. Reply STOP to opt out.")
			if err != nil {
				return 0, err
			}
			defer send.Kill()
			peak = float64(send.WatchPeak(ctx, math.MaxInt64))
			return int64(rows), send.Wait(ctx)
		})
		if err != nil {
			return m, err
		}
		m.goals = []goal{
			under(fmt.Sprintf("%d rows accepted in", rows), time.Since(start), campaignTime),
			{fmt.Sprintf("sender's peak %.0f MB", peak/1e6), fmt.Sprintf("under %.0f MB", senderMemory/1e6), peak < senderMemory},
		}
		return m, awaitCount(ctx, time.Minute, "rows got through", int64(rows), func() int64 { return finished(r) })
	}
}

func writeRecipients(path string, rows int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	list := bufio.NewWriter(file)
	fmt.Fprintln(list, "phone,name,code")
	for i := range rows {
		fmt.Fprintf(list, "+86138%08d,Customer %d,V%06d\n", i*scramble%recipients, i, i)
	}
	return errors.Join(list.Flush(), file.Close())
}
