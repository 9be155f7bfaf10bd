package catalog

import (
	"math/bits"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// numberTable maps a phone.Key to a value of 14 bits, 0 being absent. It is a hash table of
// one word a number that is read without a lock, which Go's map cannot be.
type numberTable struct {
	slots atomic.Pointer[slots]

	mu sync.Mutex
	// used counts removed numbers too, which keep their slot until the table is rebuilt.
	used int
	live atomic.Int64

	// others has the addresses that are not phone numbers.
	others atomic.Pointer[sync.Map] // of string to uint16
}

// slots has a length that is a power of two, and always an empty slot.
type slots []atomic.Uint64

const keyMask = 1<<phone.KeyBits - 1

// find returns the slot that holds key, or else where it belongs.
func (s slots) find(key uint64) (slot *atomic.Uint64, held uint64) {
	const golden = 0x9e3779b97f4a7c15
	mask := uint64(len(s) - 1)
	for i := key * golden >> bits.LeadingZeros64(mask); ; i = (i + 1) & mask {
		if held := s[i].Load(); held == 0 || held&keyMask == key {
			return &s[i], held
		}
	}
}

func (t *numberTable) get(number string) uint16 {
	if !isPhone(number) {
		return t.getOther(number)
	}
	s := t.slots.Load()
	if s == nil {
		return 0
	}
	_, held := s.find(phone.Key(number))
	return uint16(held >> phone.KeyBits)
}

func (t *numberTable) put(number string, value uint16) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if value == 0 && t.get(number) == 0 {
		return
	}
	if !isPhone(number) {
		t.putOther(number, value)
		return
	}
	s := t.slots.Load()
	if s == nil || t.used >= len(*s)*2/3 {
		s = t.rebuild(s)
	}
	key := phone.Key(number)
	slot, held := s.find(key)
	if held == 0 {
		t.used++
	}
	if value == 0 {
		t.live.Add(-1)
	} else if held <= keyMask {
		t.live.Add(1)
	}
	slot.Store(uint64(value)<<phone.KeyBits | key)
}

func (t *numberTable) rebuild(old *slots) *slots {
	var live []uint64
	for i := 0; old != nil && i < len(*old); i++ {
		if held := (*old)[i].Load(); held > keyMask {
			live = append(live, held)
		}
	}
	fresh := make(slots, 1<<bits.Len(uint(2*len(live)+8)))
	for _, held := range live {
		slot, _ := fresh.find(held & keyMask)
		slot.Store(held)
	}
	t.used = len(live)
	t.slots.Store(&fresh)
	return &fresh
}

func (t *numberTable) replace(fresh *numberTable) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.slots.Store(fresh.slots.Load())
	t.others.Store(fresh.others.Load())
	t.used = fresh.used
	t.live.Store(fresh.live.Load())
}

// isPhone takes an address as medium.Listed gives it. A mailbox's name may begin with a plus.
func isPhone(address string) bool { return !strings.ContainsAny(address, "@:") }

func (t *numberTable) getOther(address string) uint16 {
	if others := t.others.Load(); others != nil {
		if value, listed := others.Load(address); listed {
			return value.(uint16)
		}
	}
	return 0
}

func (t *numberTable) putOther(address string, value uint16) {
	t.others.CompareAndSwap(nil, new(sync.Map))
	if value == 0 {
		t.others.Load().Delete(address)
		t.live.Add(-1)
	} else if _, listed := t.others.Load().Swap(strings.Clone(address), value); !listed {
		t.live.Add(1)
	}
}
