package search

import (
	"context"
	"encoding/binary"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tagged"
	"github.com/shortwire-sms/shortwire/protocol"
)

const blockBytes = 8000

var (
	// damagedIndex is reported for any part that cannot be read. Searches and folds go on without that part.
	damagedIndex = store.Damage{Where: "the search index", Detail: "is damaged, so a search may miss some messages"}
	manifestKey  = store.Key{Space: store.Search, Name: "manifest"}
)

// A run is sorted postings, stored in blocks. A block is named by the run's number and
// its own first posting, or the zero posting if it is the run's first block.
type run struct {
	number uint64
	size   int
	// oldest and newest bound the run's ids.
	oldest, newest protocol.ID
	// into is the number of the run that this one is being merged into, if any.
	into uint64
	// unfinished marks the output of a merge under way, which searches do not read.
	unfinished bool
	// next is above all the postings that the run has so far.
	next posting
}

// manifest lists the runs, the earliest first. Each commit that changes a run
// rewrites it with a check, so of two nodes that work at once, one loses cleanly.
type manifest struct {
	version    uint64
	lastNumber uint64
	runs       []run
}

func (m *manifest) walk(w *tagged.Walker) {
	tagged.Int(w, 1, &m.lastNumber)
	for i := 0; tagged.Item(w, 2, &m.runs, i); i++ {
		r := &m.runs[i]
		tagged.Int(w, 1, &r.number)
		tagged.Int(w, 2, &r.size)
		tagged.Int(w, 3, &r.oldest)
		tagged.Int(w, 4, &r.newest)
		tagged.Int(w, 5, &r.into)
		w.Flags(6, &r.unfinished)
		tagged.Int(w, 7, &r.next.hash)
		tagged.Int(w, 8, &r.next.id)
		w.End()
	}
}

func readManifest(ctx context.Context, s store.Reader) (m manifest, _ error) {
	entries, err := s.Entries(ctx, []store.Key{manifestKey})
	if err != nil {
		return m, err
	}
	w := tagged.Reader(entries[0].Value)
	if m.walk(&w); w.Err() != nil {
		s.ReportDamage(damagedIndex)
		m = manifest{}
	}
	m.version = entries[0].Version
	return m, nil
}

func blockName(number uint64, first posting) string {
	return string(first.append(binary.BigEndian.AppendUint64([]byte{'r'}, number)))
}

// blocksOf is the range of the runs with numbers in [from, to).
func blocksOf(from, to uint64) store.EntryRange {
	return store.EntryRange{Space: store.Search, From: blockName(from, posting{}), To: blockName(to, posting{})}
}

// blockBefore reads the block that has the last posting before p. There is
// none only if p is zero or the run is gone.
func (r *run) blockBefore(ctx context.Context, s store.Reader, p posting) ([]store.Entry, error) {
	blocks := blocksOf(r.number, r.number)
	blocks.To, blocks.Reverse, blocks.Limit = blockName(r.number, p), true, 1
	return s.ScanEntries(ctx, blocks)
}

// appendBlock encodes as many postings as fill a block, and counts them. Each is the step
// from the hash before, and then the step from the id before if the term is the same,
// or else the id's second within the run and its low half.
func (r *run) appendBlock(dst []byte, postings []posting) ([]byte, int) {
	var last posting
	full, base := len(dst)+blockBytes, uint64(r.oldest>>32)
	for n, p := range postings {
		if len(dst) >= full {
			return dst, n
		}
		if dst = binary.AppendUvarint(dst, uint64(p.hash-last.hash)); p.hash == last.hash {
			dst = binary.AppendUvarint(dst, uint64(p.id-last.id))
		} else {
			dst = binary.BigEndian.AppendUint32(binary.AppendUvarint(dst, uint64(p.id>>32)-base), uint32(p.id))
		}
		last = p
	}
	return dst, len(postings)
}

// appendPostings is the reverse of appendBlock. It adds nothing of a damaged block, and reports that.
func (r *run) appendPostings(s store.Reader, dst []posting, block []byte) []posting {
	var p posting
	before := len(dst)
	for base := uint64(r.oldest >> 32); len(block) > 0; dst = append(dst, p) {
		step, n := binary.Uvarint(block)
		value, m := binary.Uvarint(block[max(n, 0):])
		switch {
		case n <= 0 || m <= 0 || step != 0 && len(block) < n+m+4:
			s.ReportDamage(damagedIndex)
			return dst[:before]
		case step == 0:
			p.id, block = p.id+protocol.ID(value), block[n+m:]
		default:
			p = posting{p.hash + uint32(step), protocol.ID((base+value)<<32 | uint64(binary.BigEndian.Uint32(block[n+m:])))}
			block = block[n+m+4:]
		}
	}
	return dst
}
