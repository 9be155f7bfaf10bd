package pgstore

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shortwire-sms/shortwire/protocol"
)

// queueChanges is what a batch does to the rows of the queues table.
type queueChanges map[string]queueChange

type queueChange struct {
	depth int64
	// head is the lowest id added, if any was.
	head pgtype.Int8
}

// add needs the ids in rising order.
func (c queueChanges) add(queue string, id protocol.ID) {
	if queue == "" {
		return
	}
	change := c[queue]
	if change.depth++; !change.head.Valid {
		change.head = pgtype.Int8{Int64: column(id), Valid: true}
	}
	c[queue] = change
}

func (c queueChanges) remove(queue string) {
	if queue != "" {
		c[queue] = queueChange{c[queue].depth - 1, c[queue].head}
	}
}

const changeQueues = `INSERT INTO queues (queue, depth, head, shard)
	SELECT unnest($1::text[]), unnest($2::bigint[]), unnest($3::bigint[]), $4
	ON CONFLICT (queue, shard) DO UPDATE
	SET depth = queues.depth + excluded.depth, head = least(queues.head, excluded.head)`

func (c queueChanges) queue(statements *pgx.Batch, shard int16) {
	names := slices.Sorted(maps.Keys(c))
	depths, heads := make([]int64, len(names)), make(pgtype.FlatArray[pgtype.Int8], len(names))
	for i, name := range names {
		depths[i], heads[i] = c[name].depth, c[name].head
	}
	queueIfAny(statements, names, changeQueues, depths, heads, shard)
}
