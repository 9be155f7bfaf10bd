package catalog

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// A ported number's entry begins with a position in phone.ChineseOperators. For any other
// operator it begins with spelledOut, and has the network and the carrier after the time.
const spelledOut = 0xff

// maxOperators is half of what a numberTable's value can count, since each node also codes those that others add.
const maxOperators = 8000

var errTooManyOperators = fmt.Errorf("%w: numbers can be ported to at most %d different networks and carriers", ErrConflict, maxOperators)

func portedValue(to phone.Operator) []byte {
	if position := slices.Index(phone.ChineseOperators, to); position > 0 {
		return numberValue(uint8(position), now())
	}
	return append(binary.AppendUvarint(numberValue(spelledOut, now()), uint64(to.Network)), to.Carrier...)
}

// operatorCodes numbers the operators that numbers were ported to, from 1 and for this process alone.
type operatorCodes struct {
	// all only grows, so it is read without the lock.
	all atomic.Pointer[[]phone.Operator]

	mu         sync.Mutex
	bySpelling map[string]uint16
}

func newOperatorCodes() *operatorCodes {
	o := &operatorCodes{bySpelling: map[string]uint16{}}
	o.all.Store(new(slices.Clone(phone.ChineseOperators)))
	return o
}

func (o *operatorCodes) operator(code uint16) phone.Operator { return (*o.all.Load())[code] }

// codeOf takes a ported number's entry. It returns 0 for none, and for a new operator once there are limit.
func (o *operatorCodes) codeOf(value []byte, limit int) uint16 {
	if firstByte(value) != spelledOut {
		return uint16(firstByte(value))
	}
	_, timeLength := binary.Varint(value[1:])
	spelling := value[1+timeLength:]
	o.mu.Lock()
	defer o.mu.Unlock()
	all := *o.all.Load()
	if code, known := o.bySpelling[string(spelling)]; known || len(all) >= limit {
		return code
	}
	network, length := binary.Uvarint(spelling)
	o.all.Store(new(append(all, phone.NewOperator(phone.Network(network), phone.Carrier(spelling[length:])))))
	o.bySpelling[string(spelling)] = uint16(len(all))
	return uint16(len(all))
}

// Operator returns who serves a number: the one that it was ported to, or else its
// prefix's in the table of networks, or else its range's in China.
func (c *Catalog) Operator(number string) phone.Operator {
	networks := c.Networks()
	if code := c.ported.get(number); code != 0 {
		return networks.Named(c.operators.operator(code))
	}
	if operator, prefix := networks.Of(number); prefix != "" {
		return operator
	}
	return phone.OperatorOf(number)
}
