package pgstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func TestAPurgeDoesNotCopyReports(t *testing.T) {
	t.Parallel()
	s := open(t, postgres.Database(t))
	keys := []store.Key{{Space: store.Reports, Name: "a"}, {Space: store.Catalog, Name: "a"}}
	write(t, s, &store.Batch{Entries: []store.EntryWrite{
		{Entry: store.Entry{Key: keys[0], Value: []byte("report")}}, {Entry: store.Entry{Key: keys[1], Value: []byte("other")}},
	}})
	// A row that is copied belongs to the transaction that copied it.
	writerOf := func(content string) string {
		return value[string](t, s, `SELECT xmin::text FROM entries WHERE value = $1 UNION ALL SELECT xmin::text FROM report_entries WHERE value = $1`, []byte(content))
	}
	writer := writerOf("report")
	require.Equal(t, writer, writerOf("other"))

	require.NoError(t, s.Purge(t.Context(), time.Now()))
	require.Equal(t, writer, writerOf("report"))
	require.NotEqual(t, writer, writerOf("other"))
	found, err := s.Entries(t.Context(), keys)
	require.NoError(t, err)
	require.Equal(t, []string{"report", "other"}, []string{string(found[0].Value), string(found[1].Value)})
}
