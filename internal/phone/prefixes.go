package phone

import "iter"

// Prefixes maps runs of digits to values. A look-up costs the length of the
// number, whatever the size. Once built, it is safe for concurrent reading.
type Prefixes[T any] struct {
	nodes  []prefixNode
	values []T
}

type prefixNode struct {
	next [10]int32
	// value is an index into values, plus one.
	value int32
}

// Slot returns the place of a prefix's value, adding it if need be. The prefix
// is digits, or empty. The pointer holds until the next call.
func (p *Prefixes[T]) Slot(prefix string) *T {
	if p.nodes == nil {
		p.nodes = make([]prefixNode, 1)
	}
	at := int32(0)
	for i := range len(prefix) {
		digit := prefix[i] - '0'
		if p.nodes[at].next[digit] == 0 {
			p.nodes[at].next[digit] = int32(len(p.nodes))
			p.nodes = append(p.nodes, prefixNode{})
		}
		at = p.nodes[at].next[digit]
	}
	if p.nodes[at].value == 0 {
		p.values = append(p.values, *new(T))
		p.nodes[at].value = int32(len(p.values))
	}
	return &p.values[p.nodes[at].value-1]
}

// Along yields the length and value of each prefix of digits, shortest first.
func (p *Prefixes[T]) Along(digits string) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		if p.nodes == nil {
			return
		}
		for length, node := 0, &p.nodes[0]; ; length++ {
			if node.value != 0 && !yield(length, &p.values[node.value-1]) {
				return
			}
			if length == len(digits) || digits[length]-'0' > 9 || node.next[digits[length]-'0'] == 0 {
				return
			}
			node = &p.nodes[node.next[digits[length]-'0']]
		}
	}
}

// Longest returns the length and value of the longest prefix of digits, or nil.
func (p *Prefixes[T]) Longest(digits string) (length int, value *T) {
	for l, v := range p.Along(digits) {
		length, value = l, v
	}
	return length, value
}
