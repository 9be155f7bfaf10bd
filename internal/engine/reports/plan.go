package reports

import (
	"cmp"
	"slices"
	"strings"
)

// dayBlock is a block of one day.
type dayBlock struct {
	day *day
	block
}

// blocksToRead yields one part of every day before the next part. Those hold the same tenants, whose
// rows then stay in the processor's cache.
func (r *reading) blocksToRead(days calendar) <-chan dayBlock {
	var all []dayBlock
	for _, d := range days {
		for _, b := range r.plan(d) {
			all = append(all, dayBlock{d, b})
		}
	}
	slices.SortStableFunc(all, func(a, b dayBlock) int { return cmp.Or(cmp.Compare(a.grain, b.grain), cmp.Compare(a.part, b.part)) })
	unread := make(chan dayBlock, len(all))
	for _, b := range all {
		unread <- b
	}
	close(unread)
	return unread
}

// plan chooses the blocks of a day: the whole day if it lies within one step, else the hours that do, else minutes.
func (r *reading) plan(d *day) (blocks []block) {
	rows := map[block]int{}
	for _, ref := range d.segments {
		rows[ref.block] += ref.rows
	}
	choose := func(start, end minute, undivided string, part int) (divided bool) {
		first, last := r.step(start), r.step(end-1)
		if first == last && r.isStep(first) {
			blocks = append(blocks, r.smallest(rows, undivided, part)...)
		}
		return first != last
	}
	if !choose(d.start, d.end, string(byDay), 0) {
		return blocks
	}
	for hour := 0; d.hourStart(hour) < d.end; hour++ {
		if choose(d.hourStart(hour), min(d.hourStart(hour+1), d.end), string(byHour)+string(byMinute), hour) {
			blocks = append(blocks, r.smallest(rows, string(byMinute), hour)...)
		}
	}
	return slices.DeleteFunc(blocks, func(b block) bool { return rows[b] == 0 })
}

// smallest returns the blocks of the roll-up that answers the query with the fewest rows, at one of some grains.
func (r *reading) smallest(rows map[block]int, grains string, part int) (best []block) {
	var fewest int
	for _, each := range rollups {
		at := strings.IndexAny(grains, each.grains)
		if at < 0 || !each.by.covers(r.By|r.Filter.On) {
			continue
		}
		blocks, count := r.blocksOf(&each, grain(grains[at]), part), 0
		for _, b := range blocks {
			count += rows[b]
		}
		if best == nil || count <= fewest {
			best, fewest = blocks, count
		}
	}
	return best
}

// blocksOf divides a day of a wide roll-up into the parts that the query needs.
func (r *reading) blocksOf(source *rollup, g grain, part int) (blocks []block) {
	b := block{source.id, g, part}
	if g != byDay || !source.isWide() {
		return []block{b}
	}
	for b.part = range tenantParts {
		if !r.Filter.On.Has(Tenant) || b.part == partOfTenant(r.Filter.Values[Tenant]) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}
