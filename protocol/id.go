package protocol

import (
	"fmt"
	"strconv"
	"sync"
	"time"
)

// ID names something that the gateway stores. It holds the Unix second in its
// high 32 bits, then a 12-bit code that belongs to one process start, then a
// 20-bit counter. So ids sort by time, never repeat across nodes or restarts,
// and each dialect can rewrite one in its own format and read it back.
type ID uint64

const (
	counterBits = 20
	// Codes is the number of process codes.
	Codes = 1 << 12
	// MaxRun is the most consecutive ids that one call of IDSource.Next gives.
	MaxRun = 256
	// CMPP counts a submit's recipients in the low 16 bits, with no carry.
	runBlock = 1 << 16
)

// FirstID returns the lowest id of t's second.
func FirstID(t time.Time) ID { return ID(max(t.Unix(), 0)) << 32 }

// Time returns the second in which id was given.
func (id ID) Time() time.Time { return time.Unix(int64(id>>32), 0) }

// Append writes id as 16 hexadecimal digits.
func (id ID) Append(dst []byte) []byte {
	const digits = "0123456789abcdef"
	for shift := 60; shift >= 0; shift -= 4 {
		dst = append(dst, digits[id>>shift&0xf])
	}
	return dst
}

func (id ID) String() string { return string(id.Append(make([]byte, 0, 16))) }

// MarshalText keeps ids out of JSON numbers, which lose their low bits.
func (id ID) MarshalText() ([]byte, error) { return id.Append(make([]byte, 0, 16)), nil }

// UnmarshalText is the reverse of MarshalText.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

// ParseID reads what ID.String wrote.
func ParseID(text string) (ID, error) {
	n, err := strconv.ParseUint(text, 16, 64)
	if err != nil || len(text) != 16 {
		return 0, fmt.Errorf("%q is not an id: it must be 16 hexadecimal digits", text)
	}
	return ID(n), nil
}

// IDSource gives ids in rising order. It is safe for concurrent use.
type IDSource struct {
	mu      sync.Mutex
	code    uint32
	second  int64
	counter uint32
}

// NewIDSource returns the source for one process code, which is below Codes.
func NewIDSource(code uint16) *IDSource { return &IDSource{code: uint32(code)} }

// SetCode changes the process code, as when a node takes a new lease.
func (s *IDSource) SetCode(code uint16) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.code = uint32(code)
}

// Next returns the first of n consecutive ids, n being at most MaxRun.
func (s *IDSource) Next(now time.Time, n int) ID {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.counter%runBlock+uint32(n) > runBlock {
		s.counter += runBlock - s.counter%runBlock
	}
	// The counter runs on across seconds, because SGIP matches responses on the
	// low 32 bits alone. Borrowing a second when it wraps keeps the order.
	if s.counter >= 1<<counterBits {
		s.counter = 0
		s.second++
	}
	s.second = max(s.second, now.Unix())
	id := ID(s.second)<<32 | ID(s.code<<counterBits|s.counter)
	s.counter += uint32(n)
	return id
}
