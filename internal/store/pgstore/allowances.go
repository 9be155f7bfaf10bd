package pgstore

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// allowanceLife is how long a process that dies or stalls in a transaction keeps room from the others.
const allowanceLife = 3 * time.Second

const useAllowances = `WITH used AS (DELETE FROM allowances WHERE lease = $1 AND tx = $2 RETURNING 1)
	SELECT conflict_unless(count(*) = $3) FROM used`

// allowances are a transaction's rows in the table of that name.
type allowances struct{ tx, rows int64 }

// Allow runs outside the transaction, so that others see its rows at once and wait for no lock.
func (t *tx) Allow(wants []store.Allowance) ([]int64, error) {
	if t.allowances.tx == 0 {
		t.allowances.tx = t.store.allowing.Add(1)
	}
	names, more, ceilings := make(byteArrays, len(wants)), make([]int64, len(wants)), make([]int64, len(wants))
	for i, want := range wants {
		names[i], more[i], ceilings[i] = []byte(want.Name), want.Amount-want.Has, want.Ceiling
	}
	rows, err := query(t.ctx, t.store.data, pgx.RowTo[[]int64], `SELECT allow($1, $2, $3, $4, $5, $6)`,
		t.lease.ID, t.allowances.tx, allowanceLife, names, more, ceilings)
	if err != nil {
		return nil, err
	}
	allowed := rows[0]
	if slices.ContainsFunc(allowed, func(amount int64) bool { return amount > 0 }) {
		t.allowances.rows++
		t.store.unvacuumedAllowances.Add(1)
	}
	for i := range allowed {
		allowed[i] += wants[i].Has
	}
	return allowed, nil
}

func (a allowances) queue(statements *pgx.Batch, l *lease) {
	if a.rows > 0 {
		statements.Queue(useAllowances, l.ID, a.tx, a.rows)
	}
}
