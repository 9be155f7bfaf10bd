package mailbox

import "slices"

// turns is a queue for each tenant that has items, served in turn. The zero value is empty.
type turns[T any] struct {
	// tenants has emptied queues past its length, whose buffers are used again.
	tenants []tenantQueue[T]
	next    int
	size    int
}

type tenantQueue[T any] struct {
	queue[T]
	tenant string
}

func (t *turns[T]) len() int { return t.size }

func (t *turns[T]) push(tenant string, item T) {
	i := slices.IndexFunc(t.tenants, func(q tenantQueue[T]) bool { return q.tenant == tenant })
	if i < 0 {
		i = len(t.tenants)
		t.tenants = slices.Grow(t.tenants, 1)[:i+1]
		t.tenants[i].tenant = tenant
	}
	t.tenants[i].push(item)
	t.size++
}

func (t *turns[T]) pop() T {
	if t.next >= len(t.tenants) {
		t.next = 0
	}
	item := t.tenants[t.next].pop()
	if t.size--; t.tenants[t.next].len() > 0 {
		t.next++
		return item
	}
	emptied, last := t.tenants[t.next], len(t.tenants)-1
	copy(t.tenants[t.next:], t.tenants[t.next+1:])
	t.tenants[last], t.tenants = emptied, t.tenants[:last]
	return item
}
