package pebblestore

import "runtime"

const (
	placeShards   = 256
	smallestShard = 16
)

// places maps hashes to places. With millions of them, each look in a Go map misses the
// cache three times in a row, and costs more than all else that the log does. This is
// open addressing with linear probing, in shards so that resizing one is brief.
type places struct {
	shards [placeShards]placeShard
	count  int
}

// placeShard has a power of two of cells. A cell is 0, or a tag above a place.
type placeShard struct {
	cells []uint64
	count int
}

// split returns a hash's shard, and a tag that has the rest of it and is never 0.
func (p *places) split(hash uint32) (*placeShard, uint32) {
	return &p.shards[hash%placeShards], hash/placeShards | 1<<31
}

func tagOf(cell uint64) uint32 { return uint32(cell >> 32) }

// find returns the cell that has a tag, or else the empty one where it would go.
func (s *placeShard) find(tag uint32) int {
	mask := len(s.cells) - 1
	i := int(tag) & mask
	for s.cells[i] != 0 && tagOf(s.cells[i]) != tag {
		i = (i + 1) & mask
	}
	return i
}

// warm brings the cells of some hashes into the cache, with the misses overlapping.
func (p *places) warm(hashes []uint32) {
	var sum uint64
	for _, hash := range hashes {
		if s, tag := p.split(hash); s.count > 0 {
			sum += s.cells[int(tag)&(len(s.cells)-1)]
		}
	}
	runtime.KeepAlive(sum)
}

func (p *places) get(hash uint32) (idPlace, bool) {
	s, tag := p.split(hash)
	if s.count == 0 {
		return 0, false
	}
	cell := s.cells[s.find(tag)]
	return idPlace(cell), cell != 0
}

// add takes a hash that it does not have.
func (p *places) add(hash uint32, place idPlace) {
	s, tag := p.split(hash)
	if s.count >= len(s.cells)/4*3 {
		s.resize(max(2*len(s.cells), smallestShard))
	}
	s.cells[s.find(tag)] = uint64(tag)<<32 | uint64(place)
	s.count++
	p.count++
}

// remove takes a hash that it has.
func (p *places) remove(hash uint32) {
	s, tag := p.split(hash)
	hole, mask := s.find(tag), len(s.cells)-1
	// Each later cell of the run moves into the hole, unless that is before its own first choice.
	for i := (hole + 1) & mask; s.cells[i] != 0; i = (i + 1) & mask {
		if (i-int(tagOf(s.cells[i])))&mask >= (i-hole)&mask {
			s.cells[hole], hole = s.cells[i], i
		}
	}
	s.cells[hole] = 0
	p.count--
	if s.count--; s.count < len(s.cells)/8 && len(s.cells) > smallestShard {
		s.resize(len(s.cells) / 2)
	}
}

func (s *placeShard) resize(size int) {
	before := s.cells
	s.cells = make([]uint64, size)
	for _, cell := range before {
		if cell != 0 {
			s.cells[s.find(tagOf(cell))] = cell
		}
	}
}
