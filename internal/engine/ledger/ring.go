package ledger

// ring keeps the latest values, up to a limit, in no order.
type ring[T any] struct {
	values []T
	oldest int
	limit  int
}

func (r *ring[T]) push(v T) {
	if len(r.values) < r.limit {
		r.values = append(r.values, v)
	} else if r.limit > 0 {
		r.values[r.oldest] = v
		r.oldest = (r.oldest + 1) % r.limit
	}
}
