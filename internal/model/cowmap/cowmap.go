// Package cowmap is a copy-on-write map. One configuration's look-ups are made from
// those of the one before, which readers go on using, without copying them whole.
package cowmap

import (
	"hash/maphash"
	"maps"
)

const shardCount = 64

var seed = maphash.MakeSeed()

// Map has strings as keys. The zero value is empty.
type Map[V any] struct {
	shards [shardCount]map[string]V
	// own marks the shards that were not inherited by Clone.
	own    [shardCount]bool
	length int
}

func shardOf(key string) uint64 { return maphash.String(seed, key) % shardCount }

// Clone returns a Map that can be changed while m is being read. m must not be changed afterwards.
func (m *Map[V]) Clone() Map[V] { return Map[V]{shards: m.shards, length: m.length} }

// Len counts the keys.
func (m *Map[V]) Len() int { return m.length }

// Get returns a key's value, or the zero value.
func (m *Map[V]) Get(key string) V { return m.shards[shardOf(key)][key] }

// Set gives a key a value.
func (m *Map[V]) Set(key string, value V) {
	m.change(key, func(shard map[string]V) { shard[key] = value })
}

// Delete removes a key, if it is there.
func (m *Map[V]) Delete(key string) {
	m.change(key, func(shard map[string]V) { delete(shard, key) })
}

func (m *Map[V]) change(key string, edit func(shard map[string]V)) {
	i := shardOf(key)
	if !m.own[i] {
		inherited := m.shards[i]
		m.shards[i], m.own[i] = make(map[string]V, len(inherited)+1), true
		maps.Copy(m.shards[i], inherited)
	}
	m.length -= len(m.shards[i])
	edit(m.shards[i])
	m.length += len(m.shards[i])
}

// Values yields every value, in no order.
func (m *Map[V]) Values(yield func(V) bool) {
	for _, shard := range &m.shards {
		for _, value := range shard {
			if !yield(value) {
				return
			}
		}
	}
}
