package catalog

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// optOutMaker is who made an opt-out. It is the first byte of the entry's value.
type optOutMaker uint8

const (
	// byOperator also stands for an opt-out that was stored without its maker.
	byOperator optOutMaker = present + iota
	byPhone
	byTenant
)

func (m optOutMaker) String() string {
	return [...]string{byOperator: "operator", byPhone: "phone", byTenant: "tenant"}[m]
}

// ErrNotTenants refuses a tenant the removal of an opt-out.
var ErrNotTenants = errors.New("the tenant did not make this opt-out")

// AddOwnOptOuts stores the opt-outs that a tenant makes. A number that has opted out already stays as it is.
// A long slice is stored in steps, so after an error of the store, repeat the call.
func (c *Catalog) AddOwnOptOuts(ctx context.Context, tenant string, numbers []string) error {
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	t, value := c.Tenant(tenant), numberValue(uint8(byTenant), now())
	return t.change(ctx, 1+len(numbers)/numbersPerChange, func() error {
		fresh := int64(0)
		for _, number := range numbers {
			if !t.OptedOut(number) {
				fresh++
			}
		}
		if limit := c.optOutLimit(t); fresh > 0 && t.optOuts.live.Load()+fresh > limit {
			return c.refuse(tenant, tooMany("opt_outs", limit, "opt-outs; an operator can import more"))
		}
		for step := range slices.Chunk(numbers, optOutsPerCommit) {
			if err := c.addOwnOptOuts(ctx, tenant, step, value); err != nil {
				return err
			}
		}
		return nil
	})
}

// optOutsPerCommit is small, because messages wait for the embedded store meanwhile.
const optOutsPerCommit = 1000

func (c *Catalog) addOwnOptOuts(ctx context.Context, tenant string, numbers []string, value []byte) error {
	return c.commit(ctx, ownOptOutAct(c.tenantName(tenant), ".add", numbers), func() (writes []store.EntryWrite, _ error) {
		entries, err := c.readOptOuts(ctx, tenant, numbers)
		for _, entry := range entries {
			if len(entry.Value) == 0 {
				entry.Value = value
				writes = append(writes, store.EntryWrite{Entry: entry, Checked: true})
			}
		}
		return writes, err
	})
}

// RemoveOwnOptOut lets a tenant undo an opt-out, if it made that one itself.
func (c *Catalog) RemoveOwnOptOut(ctx context.Context, tenant, number string) error {
	return c.Tenant(tenant).change(ctx, 1, func() error { return c.removeOwnOptOut(ctx, tenant, number) })
}

func (c *Catalog) removeOwnOptOut(ctx context.Context, tenant, number string) error {
	t, numbers := c.Tenant(tenant), []string{number}
	// The removal's commit would wipe from memory an opt-out that the phone makes meanwhile.
	stopped, _ := t.removals.LoadOrStore(number, new(atomic.Bool))
	defer func() {
		t.removals.Delete(number)
		if stopped.(*atomic.Bool).Load() {
			c.rememberNumber(optOutKind, tenant, number, []byte{uint8(byPhone)})
		}
	}()
	return c.commit(ctx, ownOptOutAct(c.tenantName(tenant), ".remove", numbers), func() ([]store.EntryWrite, error) {
		entries, err := c.readOptOuts(ctx, tenant, numbers)
		if err != nil || len(entries[0].Value) == 0 {
			return nil, err
		}
		// Memory has a phone's reply before the store does, and the store has another node's first.
		if optOutMaker(entries[0].Value[0]) != byTenant || optOutMaker(t.optOuts.get(number)) == byPhone {
			return nil, ErrNotTenants
		}
		entries[0].Value = nil
		return []store.EntryWrite{{Entry: entries[0], Delete: true, Checked: true}}, nil
	})
}

func ownOptOutAct(tenant, verb string, numbers []string) *Act {
	return &Act{Who: tenant, What: listNames[optOutKind] + verb, Subject: tenant, Detail: numbersDetail(numbers)}
}

// readOptOuts gives versions, so that a write cannot replace what the committer stores meanwhile.
func (c *Catalog) readOptOuts(ctx context.Context, tenant string, numbers []string) ([]store.Entry, error) {
	names := make([]string, len(numbers))
	for i, number := range numbers {
		names[i] = optOutKind.name(tenant, number)
	}
	return c.entries(ctx, names)
}

// PhoneOptsOut takes effect on this node at once, without I/O. The caller commits
// the writes, which make it durable and tell the other nodes.
func (t *Tenant) PhoneOptsOut(number string, at time.Time) []store.EntryWrite {
	return t.setOptOut(number, numberValue(uint8(byPhone), at))
}

// PhoneOptsIn undoes an opt-out, whoever made it. It is otherwise like PhoneOptsOut.
func (t *Tenant) PhoneOptsIn(number string) []store.EntryWrite { return t.setOptOut(number, nil) }

func (t *Tenant) setOptOut(number string, value []byte) []store.EntryWrite {
	if phone.Key(number) == 0 && isPhone(number) {
		return nil
	}
	if stopped, ok := t.removals.Load(number); ok {
		stopped.(*atomic.Bool).Store(value != nil)
	}
	return t.setAtOnce(optOutKind, number, value)
}

func (t *Tenant) setAtOnce(k kind, number string, value []byte) []store.EntryWrite {
	t.catalog.rememberNumber(k, t.name, number, value)
	name := k.name(t.name, number)
	writes := []store.EntryWrite{set(name, value)}
	if t.catalog.shared {
		writes = append(writes, set(unloggedPrefix+name, []byte{present}))
	}
	return writes
}

// Unsubscribe stores the opt-out of a person who followed a link. Like a phone's, the tenant cannot undo it.
func (c *Catalog) Unsubscribe(ctx context.Context, tenant, address string) error {
	return store.Write(ctx, c.store, &store.Batch{Entries: c.Tenant(tenant).PhoneOptsOut(address, now())})
}
