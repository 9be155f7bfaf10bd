package search

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
)

// A posting says that a message has a term with this hash.
type posting struct {
	hash uint32
	id   protocol.ID
}

const postingSize = 4 + 8

// append writes a posting so that the bytes sort as postings do.
func (p posting) append(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(dst, p.hash), uint64(p.id))
}

func (p posting) before(q posting) bool { return p.hash < q.hash || p.hash == q.hash && p.id < q.id }

func (p posting) compare(q posting) int {
	if p.hash != q.hash {
		return cmp.Compare(p.hash, q.hash)
	}
	return cmp.Compare(p.id, q.id)
}

// countBefore is how many of some sorted postings come before p.
func countBefore(sorted []posting, p posting) int {
	n, _ := slices.BinarySearchFunc(sorted, p, posting.compare)
	return n
}

// sorter gathers postings and sorts them.
type sorter struct{ postings, spare []posting }

// sort orders postings whose hashes are in [low, high], and drops repeats. Two radix
// passes over the hashes' top bits leave little to compare, as hashes are spread
// evenly and one term's ids mostly come in order.
func (s *sorter) sort(low, high uint32) []posting {
	const digitBits, digits = 11, 1 << 11
	all := s.postings
	s.spare = slices.Grow(s.spare[:0], len(all))[:len(all)]
	spare, shift := s.spare, max(bits.Len32(high-low)-2*digitBits, 0)&31
	top := func(p posting) uint32 { return (p.hash - low) >> shift }
	var minor, major [digits]uint32
	for _, p := range all {
		minor[top(p)%digits]++
		major[top(p)/digits%digits]++
	}
	var minorSum, majorSum uint32
	for d := range digits {
		minor[d], minorSum = minorSum, minorSum+minor[d]
		major[d], majorSum = majorSum, majorSum+major[d]
	}
	for _, p := range all {
		place := &minor[top(p)%digits]
		spare[*place] = p
		*place++
	}
	for _, p := range spare {
		place := &major[top(p)/digits%digits]
		all[*place] = p
		*place++
	}
	repeats := false
	for end := 1; end < len(all); end++ {
		if all[end-1].before(all[end]) {
			continue
		}
		start, shared := end-1, top(all[end])
		for start > 0 && top(all[start-1]) == shared {
			start--
		}
		for end < len(all) && top(all[end]) == shared {
			end++
		}
		mergeSort(all[start:end], spare)
		for i := start + 1; i < end; i++ {
			repeats = repeats || all[i] == all[i-1]
		}
	}
	if repeats {
		return slices.Compact(all)
	}
	return all
}

// mergeSort moves only the postings of one half that overlap the other, so it is quick
// on a tenant's ids, which its connections and the nodes interleave a little.
func mergeSort(postings, spare []posting) {
	ordered := 1
	for ordered < len(postings) && !postings[ordered].before(postings[ordered-1]) {
		ordered++
	}
	if ordered >= len(postings) {
		return
	}
	middle := len(postings) / 2
	mergeSort(postings[:middle], spare)
	mergeSort(postings[middle:], spare)
	at := middle
	for at > 0 && postings[middle].before(postings[at-1]) {
		at--
	}
	for left, right := spare[:copy(spare, postings[at:middle])], postings[middle:]; len(left) > 0; at++ {
		if len(right) > 0 && right[0].before(left[0]) {
			postings[at], right = right[0], right[1:]
		} else {
			postings[at], left = left[0], left[1:]
		}
	}
}
