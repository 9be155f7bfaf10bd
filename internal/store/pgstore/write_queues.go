package pgstore

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// timers is the row of the queues table whose floor is a wake time.
const timers = ""

// queueChanges is what a batch does to the rows of the queues table.
type queueChanges map[string]*queueChange

type queueChange struct {
	depth int64
	// floor is the lowest id added, if any was.
	floor pgtype.Int8
}

func (c queueChanges) of(queue string) *queueChange {
	change := c[queue]
	if change == nil {
		change = new(queueChange)
		c[queue] = change
	}
	return change
}

func (c *queueChange) lower(floor int64) {
	if !c.floor.Valid || floor < c.floor.Int64 {
		c.floor = pgtype.Int8{Int64: floor, Valid: true}
	}
}

func (c queueChanges) add(record *store.Record) {
	if record.Queue != "" {
		change := c.of(record.Queue)
		change.depth++
		change.lower(column(record.ID))
	}
	if record.Wake != 0 {
		c.of(timers).lower(record.Wake)
	}
}

func (c queueChanges) remove(was store.Place) {
	if was.Queue != "" {
		c.of(was.Queue).depth--
	}
}

const changeQueues = `INSERT INTO queues (seat, queue, depth, floor)
	SELECT $1, unnest($2::text[]), unnest($3::bigint[]), unnest($4::bigint[])
	ON CONFLICT (queue, seat) DO UPDATE
	SET depth = queues.depth + excluded.depth, floor = least(queues.floor, excluded.floor)`

func (c queueChanges) queue(statements *pgx.Batch, seat int16) {
	if len(c) == 0 {
		return
	}
	names := slices.Sorted(maps.Keys(c))
	depths, floors := make([]int64, len(names)), make(pgtype.FlatArray[pgtype.Int8], len(names))
	for i, name := range names {
		depths[i], floors[i] = c[name].depth, c[name].floor
	}
	statements.Queue(changeQueues, seat, names, depths, floors)
}
