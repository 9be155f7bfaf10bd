package lifecycle_test

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

// checkFacts judges what reports hold of an archived message, and adds it to what they must show.
func (l *life) checkFacts(reported *reports.Counts) {
	m, facts := l.m, 0
	last := map[message.Status]int{}
	for fact := range reports.Facts(m) {
		facts++
		l.expect(fact.Status != message.Queued, "no attempt stays pending")
		l.expect((fact.Slice[reports.Reason] == "") == (fact.Status <= message.Delivered), "an attempt has a reason unless it succeeded")
		switch {
		case !fact.Retried:
			last[fact.Status]++
			reported[fact.Status]++
		case fact.Status == message.Failed:
			reported[reports.RetriedFailed]++
		default:
			reported[reports.RetriedUnknown]++
		}
	}
	l.expect(facts > 0 && facts <= max(len(l.answeredAttempts), 1), "it has a fact, and at most one for each attempt that counts")
	l.expect(len(m.Steps) > 1 || len(last) == 1 && last[m.Status] == 1, "one attempt ends as the message does")
	l.expect((m.Status == message.Delivered) == (last[message.Delivered] > 0), "it is delivered if an attempt is")
	reported[reports.ChargedParts] += int64(l.charged)
	reported[reports.BillableParts] += int64(l.billable)
}

// requireReported folds the changes of every life, which must add up to their ends.
func requireReported(t *testing.T, cfg *model.Config, journal *store.Batch, want reports.Counts) {
	s, err := pebblestore.Open("store", pebblestore.Options{FS: vfs.NewMem()})
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, store.Write(t.Context(), s, journal))
	year := reports.PeriodOf(start.Time(), start.Time().AddDate(1, 0, 0))
	rows, err := reports.NewKeeper(s, func() *model.Config { return cfg }).Read(t.Context(), reports.Query{Period: year})
	require.NoError(t, err)
	require.Equal(t, want, rows[0].Counts)
}
