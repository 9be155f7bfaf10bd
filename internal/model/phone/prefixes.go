package phone

import (
	"iter"
	"slices"
)

// Prefixes maps runs of digits to values. A look-up costs the length of the
// number, whatever the size. Once built, it is safe for concurrent reading.
type Prefixes[T any] struct {
	nodes  []prefixNode
	values []T
}

type prefixNode struct {
	// next is an index into nodes or, negated, the value of a prefix that no other
	// extends. Most prefixes are such, so the nodes stay few enough to be cached.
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
		edge := &p.nodes[at].next[prefix[i]-'0']
		if at = *edge; at > 0 {
			continue
		}
		if i == len(prefix)-1 {
			*edge = -p.ensure(-at)
			return &p.values[-*edge-1]
		}
		leaf := -at
		at = int32(len(p.nodes))
		*edge = at
		p.nodes = append(p.nodes, prefixNode{value: leaf})
	}
	p.nodes[at].value = p.ensure(p.nodes[at].value)
	return &p.values[p.nodes[at].value-1]
}

func (p *Prefixes[T]) ensure(value int32) int32 {
	if value != 0 {
		return value
	}
	p.values = append(p.values, *new(T))
	return int32(len(p.values))
}

// Clone returns a copy whose slots can be set while p is being read.
func (p *Prefixes[T]) Clone() Prefixes[T] {
	return Prefixes[T]{slices.Clone(p.nodes), slices.Clone(p.values)}
}

// Along yields the length and value of each prefix of digits, shortest first.
func (p *Prefixes[T]) Along(digits string) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		if p.nodes == nil {
			return
		}
		for length, at := 0, int32(0); ; length++ {
			value := -at
			if at >= 0 {
				value = p.nodes[at].value
			}
			if value != 0 && !yield(length, &p.values[value-1]) || at < 0 || length == len(digits) || digits[length]-'0' > 9 {
				return
			}
			if at = p.nodes[at].next[digits[length]-'0']; at == 0 {
				return
			}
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

// Branches reports whether it has any prefix but the empty one.
func (p *Prefixes[T]) Branches() bool { return p.nodes != nil && p.nodes[0].next != [10]int32{} }

// ShareValues keeps one copy of each value that several prefixes have, which spares a
// look-up in a large table a miss of the cache. Slot must not be called afterwards.
func ShareValues[T comparable](p *Prefixes[T]) {
	all, numbers := p.values, map[T]int32{}
	p.values = nil
	renumber := func(value int32) int32 {
		if value == 0 {
			return 0
		}
		if numbers[all[value-1]] == 0 {
			p.values = append(p.values, all[value-1])
			numbers[all[value-1]] = int32(len(p.values))
		}
		return numbers[all[value-1]]
	}
	for i := range p.nodes {
		node := &p.nodes[i]
		node.value = renumber(node.value)
		for digit, next := range node.next {
			if next < 0 {
				node.next[digit] = -renumber(-next)
			}
		}
	}
}
