package encoding_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
)

func TestWhatReportsHaveCountedIsSmallWhenItIsUsual(t *testing.T) {
	progress := func(counted *message.Counted) []byte {
		stored, read := encoding.AppendState(nil, &store.Record{Message: &message.Message{Unattempted: counted}}), new(message.Message)
		require.NoError(t, encoding.DecodeState(&store.Record{Message: read}, encoding.MessageKind, stored))
		require.Equal(t, counted, read.Unattempted)
		return stored
	}
	require.Len(t, progress(&message.Counted{Route: "default", Country: "CN", Network: "460-01", Province: 2, Charged: true, BillableParts: 1}), 6)
	progress(&message.Counted{Route: "abroad", Country: "GB", Network: "234-15"})
	progress(new(message.Counted))
}
