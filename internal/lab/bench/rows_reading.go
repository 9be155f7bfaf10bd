package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
)

const (
	searches                   = 1000
	smallHistory, largeHistory = 100_000, 1_000_000
)

func init() {
	onPostgres := func(stored int64) func(context.Context, *suite) (measurement, error) {
		return onCluster(func(ctx context.Context, r *rig, _ *localservice.Postgres) (measurement, error) {
			return reading(stored)(ctx, r)
		})
	}
	register(85,
		row{name: "reading/small", run: onRig(setup{}, reading(smallHistory))},
		row{name: "reading/large", run: onRig(setup{}, reading(largeHistory))},
		row{name: "reading/pg-small", run: onPostgres(smallHistory)},
		row{name: "reading/pg-large", run: onPostgres(largeHistory)},
	)
}

// reading stores some messages, and times the ways to read them. Its rate is the export's.
func reading(stored int64) func(context.Context, *rig) (measurement, error) {
	return func(ctx context.Context, r *rig) (m measurement, err error) {
		if _, err := r.newLoad(LoadOptions{Protocol: HTTP, Count: stored, Batch: 100, Connections: 16}).finish(ctx, r.reported); err != nil {
			return m, err
		}
		search, err := r.timeSearches(ctx, stored)
		if err != nil {
			return m, err
		}
		note := fmt.Sprintf("%d stored: p99 of a search by phone %s", stored, millis(search))
		for _, read := range [][2]string{{"a page of 1000", "/v1/messages?limit=1000"}, {"usage", "/v1/usage"}} {
			start := time.Now()
			if _, err := call(r.API+read[1], ""); err != nil {
				return m, err
			}
			note += ", " + read[0] + " " + millis(time.Since(start))
		}
		m, err = metered(r.gateway, func() (int64, error) {
			statement, err := call(r.Admin+"/admin/statement", "")
			if rows := int64(bytes.Count(statement, []byte("\n"))) - 1; err == nil && rows != stored {
				err = fmt.Errorf("the statement has %d rows for %d messages", rows, stored)
			}
			return stored, err
		})
		m.note = note
		return m, err
	}
}

// timeSearches looks for the recipients of random messages among the first stored.
func (r *rig) timeSearches(ctx context.Context, stored int64) (p99 time.Duration, _ error) {
	var times histogram
	phone := []byte(firstRecipient)
	for i := 0; i < searches && ctx.Err() == nil; i++ {
		setRecipient(phone, rand.N(stored))
		started := time.Now()
		answer, err := call(r.API+"/v1/messages?phone="+string(phone), "")
		if err != nil {
			return 0, err
		}
		times.add(time.Since(started))
		var found struct {
			Items []struct {
				To string `json:"to"`
			} `json:"items"`
		}
		if json.Unmarshal(answer, &found) != nil || len(found.Items) == 0 || found.Items[0].To != "+"+string(phone) {
			return 0, fmt.Errorf("a search for %s answered %.200s", phone, answer)
		}
	}
	return times.quantile(0.99), ctx.Err()
}
