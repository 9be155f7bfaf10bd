package mailing

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

func TestAMillionRecipientsAreToldApartInTenMegabytes(t *testing.T) {
	seen, size := newRecipients(view.OncePerPhone), 0
	for i := range 1_000_000 {
		if known, _ := seen.add(strconv.Itoa(i), 0); known {
			t.Fatalf("%d was taken for a repeat", i)
		}
	}
	for _, bucket := range &seen.buckets {
		size += 8 * cap(bucket)
	}
	require.Less(t, size, 10<<20)
}
