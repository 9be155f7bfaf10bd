// Package ringmap is a map for serial numbers that come and go roughly in order.
// Neighbouring keys lie side by side and are not hashed, which is several times
// faster than Go's map. Other keys cost little more than they would in one.
package ringmap

const smallest = 4

// Map is empty and owns no memory in its zero value.
type Map[K ~uint32 | ~uint64, V any] struct {
	// ring has a power of two of cells, and a key belongs in the one its low bits name.
	ring []cell[K, V]
	// displaced has the entries whose cell a later key has taken.
	displaced map[K]V
	count     int
}

type cell[K, V any] struct {
	key   K
	used  bool
	value V
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return m.count }

func (m *Map[K, V]) cellOf(key K) *cell[K, V] { return &m.ring[key&K(len(m.ring)-1)] }

// Get returns a key's value, and whether it has one.
func (m *Map[K, V]) Get(key K) (value V, found bool) {
	if m.count == 0 {
		return value, false
	}
	if c := m.cellOf(key); c.used && c.key == key {
		return c.value, true
	}
	if len(m.displaced) > 0 {
		value, found = m.displaced[key]
	}
	return value, found
}

// Take is Get, and removes the entry.
func (m *Map[K, V]) Take(key K) (value V, found bool) {
	if m.count == 0 {
		return value, false
	}
	if c := m.cellOf(key); c.used && c.key == key {
		value, *c = c.value, cell[K, V]{}
		m.count--
		return value, true
	}
	if value, found = m.displaced[key]; found {
		delete(m.displaced, key)
		m.count--
	}
	return value, found
}

// Set adds or replaces an entry.
func (m *Map[K, V]) Set(key K, value V) {
	if 2*m.count >= len(m.ring) {
		m.grow()
	}
	if len(m.displaced) > 0 {
		m.Take(key)
	}
	c := m.cellOf(key)
	if c.used && c.key != key {
		if m.displaced == nil {
			m.displaced = map[K]V{}
		}
		m.displaced[c.key] = c.value
	}
	if !c.used || c.key != key {
		m.count++
	}
	c.key, c.used, c.value = key, true, value
}

func (m *Map[K, V]) grow() {
	before := *m
	*m = Map[K, V]{ring: make([]cell[K, V], max(2*len(m.ring), smallest))}
	for key, value := range before.All {
		m.Set(key, value)
	}
}

// All yields the entries in no order. The map must not change meanwhile.
func (m *Map[K, V]) All(yield func(K, V) bool) {
	for key, value := range m.displaced {
		if !yield(key, value) {
			return
		}
	}
	for i := range m.ring {
		if c := &m.ring[i]; c.used && !yield(c.key, c.value) {
			return
		}
	}
}
