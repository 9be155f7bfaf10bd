package catalog

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// List names a set of phone numbers in phone's normal form, or of other addresses as medium.Listed gives them.
type List struct {
	kind   kind
	tenant string
}

// BlockList is the numbers that a tenant may not write to; for "", that nobody may.
func BlockList(tenant string) List { return List{blockKind, tenant} }

// OptOuts is the numbers that want no marketing from a tenant.
func OptOuts(tenant string) List { return List{optOutKind, tenant} }

// DeadAddresses is those that a supplier has said do not exist. The tenant may take them off.
func DeadAddresses(tenant string) List { return List{deadKind, tenant} }

// Ported is the numbers that have changed carrier. Each is added with its operator.
func Ported() List { return List{kind: portedKind} }

var listNames = map[kind]string{blockKind: "block_list", optOutKind: "opt_outs", portedKind: "ported", deadKind: "dead_addresses"}

// Listed is one number of a List.
type Listed struct {
	Number string    `json:"number"`
	Added  time.Time `json:"added"`
	// Network and Carrier are a ported number's.
	Network phone.Network `json:"network,omitzero"`
	Carrier phone.Carrier `json:"carrier,omitzero"`
	// By is who made an opt-out: phone, tenant or operator.
	By string `json:"by,omitempty"`
}

// present is the value of a number in a list that holds nothing more about it.
const present = 1

// ListEdit puts numbers on a list, or takes them off.
type ListEdit struct {
	List    List
	Numbers []string
	Remove  bool
	// Operator is where numbers that are added to Ported now belong.
	Operator phone.Operator
}

// Edit applies an edit, and counts the numbers that it changed. It checks them all first.
// A long slice is stored in steps, so after an error of the store, repeat the call.
func (c *Catalog) Edit(ctx context.Context, who string, e ListEdit) (changed int, _ error) {
	switch {
	case e.Remove:
		return c.setNumbers(ctx, who, ".remove", e.List, e.Numbers, nil)
	case e.List.kind != portedKind:
		return c.setNumbers(ctx, who, ".add", e.List, e.Numbers, numberValue(present, now()))
	case e.Operator == phone.Operator{}:
		return 0, fmt.Errorf("%w: a ported number needs a network or a carrier", ErrInvalid)
	}
	stored := portedValue(e.Operator)
	if c.operators.codeOf(stored, maxOperators) == 0 {
		return 0, errTooManyOperators
	}
	return c.setNumbers(ctx, who, ".add", e.List, e.Numbers, stored)
}

// Remove is an Edit that takes numbers off a list, if they are on it.
func (c *Catalog) Remove(ctx context.Context, who string, from List, numbers []string) error {
	_, err := c.Edit(ctx, who, ListEdit{List: from, Numbers: numbers, Remove: true})
	return err
}

func numberValue(value uint8, added time.Time) []byte {
	return binary.AppendVarint([]byte{value}, added.Unix())
}

// setNumbers takes nil for a removal. Each step that changes anything is audited with its count.
func (c *Catalog) setNumbers(ctx context.Context, who, verb string, l List, numbers []string, stored []byte) (changed int, _ error) {
	for _, number := range numbers {
		if phone.Key(number) == 0 && (isPhone(number) || l.kind == portedKind) {
			return 0, fmt.Errorf("%w: %.30q is not a plus and 3 to 15 digits", ErrInvalid, number)
		}
	}
	value := c.held(l.kind, stored)
	// A batch may name an entry only once, and stores take sorted keys fastest.
	for step := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(numbers))), chunk) {
		act := &Act{Who: who, What: listNames[l.kind] + verb, Subject: c.tenantName(l.tenant)}
		var changing []string
		err := c.commit(ctx, act, func() (_ []store.EntryWrite, err error) {
			changing, err = c.differing(ctx, l, step, value)
			act.Detail = numbersDetail(changing)
			writes := make([]store.EntryWrite, len(changing))
			for i, number := range changing {
				writes[i] = set(l.kind.name(l.tenant, number), stored)
			}
			return writes, err
		})
		if err != nil {
			return changed, err
		}
		changed += len(changing)
	}
	return changed, nil
}

// numbersDetail is what the audit log says of some numbers.
func numbersDetail(numbers []string) string {
	if len(numbers) == 1 {
		return numbers[0]
	}
	return fmt.Sprint(len(numbers), " numbers")
}

// differing returns the numbers that do not have a value yet. A phone's opt-out is in
// one node's memory before it is stored, and stored before others have it, so both must agree.
func (c *Catalog) differing(ctx context.Context, l List, numbers []string, value uint16) (found []string, _ error) {
	var same []string
	var keys []store.Key
	table := c.table(l)
	for _, number := range numbers {
		if !l.satisfies(table.get(number), value) {
			found = append(found, number)
		} else {
			same, keys = append(same, number), append(keys, key(l.kind.name(l.tenant, number)))
		}
	}
	if len(keys) == 0 {
		return found, nil
	}
	entries, err := c.store.Entries(ctx, keys)
	for i := range entries {
		if !l.satisfies(c.held(l.kind, entries[i].Value), value) {
			found = append(found, same[i])
		}
	}
	return found, err
}

// satisfies lets a phone's opt-out stand for an operator's, which keeps the record of who asked and when.
func (l List) satisfies(held, wanted uint16) bool {
	return held == wanted || l.kind == optOutKind && optOutMaker(held) == byPhone && optOutMaker(wanted) == byOperator
}

// held is what memory holds of a number's entry; 0 for none.
func (c *Catalog) held(k kind, value []byte) uint16 {
	if k == portedKind {
		return c.operators.codeOf(value, 2*maxOperators)
	}
	return uint16(firstByte(value))
}

func firstByte(value []byte) uint8 {
	if len(value) == 0 {
		return 0
	}
	return value[0]
}

// Numbers pages through a list, in the order of the digits.
func (c *Catalog) Numbers(ctx context.Context, l List, q Query) (Page[Listed], error) {
	return list(ctx, c, under(l.kind.name(l.tenant, "")), q, func(entry store.Entry) (Listed, error) { return c.listed(entry), nil })
}

// Lookup is Numbers for one number. Its page is empty if the list lacks it.
func (c *Catalog) Lookup(ctx context.Context, l List, number string) (page Page[Listed], _ error) {
	entries, err := c.entries(ctx, []string{l.kind.name(l.tenant, number)})
	if err == nil && len(entries[0].Value) > 0 {
		page.Items = []Listed{c.listed(entries[0])}
	}
	return page, err
}

func (c *Catalog) listed(entry store.Entry) Listed {
	k, _, number := splitName(entry.Name)
	added, _ := binary.Varint(entry.Value[1:])
	listed := Listed{Number: number, Added: time.Unix(added, 0).UTC()}
	switch k {
	case portedKind:
		to := c.Networks().Named(c.operators.operator(c.held(portedKind, entry.Value)))
		listed.Network, listed.Carrier = to.Network, to.Carrier
	case optOutKind:
		listed.By = optOutMaker(entry.Value[0]).String()
	}
	return listed
}

// Has reports whether a number is on a list.
func (c *Catalog) Has(l List, number string) bool { return c.table(l).get(number) != 0 }

func (c *Catalog) table(l List) *numberTable {
	switch {
	case l.kind == portedKind:
		return &c.ported
	case l.kind == optOutKind:
		return &c.Tenant(l.tenant).optOuts
	case l.kind == deadKind:
		return &c.Tenant(l.tenant).dead
	case l.tenant == "":
		return &c.blocked
	}
	return &c.Tenant(l.tenant).blocked
}

func (c *Catalog) rememberNumber(k kind, tenant, number string, value []byte) {
	c.table(List{k, tenant}).put(number, c.held(k, value))
	c.listChanges.Add(1)
}

// ListsVersion is never 0, and changes once any list has. Read it before a look-up:
// for as long as it stays the same, so does the answer.
func (t *Tenant) ListsVersion() uint64 { return t.catalog.listChanges.Load() + 1 }

// Blocks reports whether a number is on the tenant's block list or the global one.
func (t *Tenant) Blocks(number string) bool {
	return t.catalog.blocked.get(number) != 0 || t.blocked.get(number) != 0
}

// OptedOut reports whether a number wants no marketing from the tenant.
func (t *Tenant) OptedOut(number string) bool { return t.optOuts.get(number) != 0 }

// IsDead reports whether a supplier has told the tenant that an address does not exist.
func (t *Tenant) IsDead(address string) bool { return t.dead.get(address) != 0 }

// NoteDead lists an address as dead at once, and returns the writes for the caller to commit.
// The list holds as many as the tenant may have opt-outs.
func (t *Tenant) NoteDead(address string, at time.Time) []store.EntryWrite {
	if t.dead.live.Load() >= t.catalog.optOutLimit(t) {
		return nil
	}
	return t.setAtOnce(deadKind, address, numberValue(present, at))
}

// RemoveDeadAddress takes an address off a tenant's dead ones, as one of the tenant's own changes.
func (c *Catalog) RemoveDeadAddress(ctx context.Context, tenant, address string) error {
	return c.Tenant(tenant).change(ctx, 1, func() error { return c.Remove(ctx, c.tenantName(tenant), DeadAddresses(tenant), []string{address}) })
}
