package pebblestore

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func TestWorksInVirtualTime(t *testing.T) {
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			s, err := OpenInMemory()
			require.NoError(t, err)
			defer s.Close()
			require.NoError(t, store.Write(t.Context(), s, &store.Batch{Records: []store.RecordWrite{{Record: store.Record{ID: 5, Place: store.Place{Stage: store.Waiting, Queue: "q"}}}}}))
			taken, err := s.Begin(t.Context()).Take([]store.Want{{Queue: "q", Limit: 5}})
			require.NoError(t, err)
			require.Len(t, taken[0], 1)
		})
	}
}
