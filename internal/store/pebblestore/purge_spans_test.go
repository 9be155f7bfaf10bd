package pebblestore

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func TestTheSpansThatAPurgeRewritesNameNoAddress(t *testing.T) {
	entry := entryKey(nil, store.Key{Space: store.Inbox, Name: "+8613912345678"})
	assert.Equal(t, spaceSpan(store.EntryRange{Space: store.Inbox}), withoutAddresses(span{from: entry, to: append(entry, 0)}))
	ticket := append([]byte{oldTickets}, "8613912345678"...)
	assert.Equal(t, wholeTable(oldTickets), withoutAddresses(span{from: ticket, to: append(ticket, 0)}))
}
