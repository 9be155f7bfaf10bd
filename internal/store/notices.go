package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// OwedNotice is a notice that waits to become an event. Only the committer writes events, so
// whoever else has news stores one of these in the batch that makes it true.
type OwedNotice struct {
	Tenant string
	At     message.Time
	Notice message.Notice
}

var noticeForm = jsonForm[OwedNotice]()

// OweNotice returns the write that owes a notice to the tenant with an id.
func OweNotice(tenant string, notice message.Notice) EntryWrite {
	now := time.Now()
	name := fmt.Sprintf("%016x%s", now.UnixNano(), rand.Text())
	return noticeForm.fact(owedNotices, name).Write(OwedNotice{tenant, message.At(now), notice}, 0)
}

// OwedNotices lists up to limit of them, oldest first.
func OwedNotices(ctx context.Context, from Reader, limit int) ([]Fact[OwedNotice], error) {
	entries, err := from.ScanEntries(ctx, EntryRange{Space: owedNotices, Limit: limit})
	facts := make([]Fact[OwedNotice], len(entries))
	for i := range entries {
		facts[i] = Fact[OwedNotice]{entries[i].Key, noticeForm}
	}
	return facts, err
}
