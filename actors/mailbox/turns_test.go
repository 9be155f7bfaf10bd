package mailbox

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTenantsTakeTurnsAndEachKeepsItsOrder(t *testing.T) {
	var q turns[string]
	pass := func(count int, items ...string) (left []string) {
		for _, item := range items {
			q.push(item[:1], item)
		}
		for range count {
			left = append(left, q.pop())
		}
		return left
	}
	require.Equal(t, []string{"a1", "b1", "c1", "a2"}, pass(4, "a1", "a2", "a3", "a4", "b1", "c1", "c2"))
	require.Equal(t, []string{"c2", "d1", "a3", "a4"}, pass(4, "d1"))
	require.Zero(t, q.len())
	require.Equal(t, []string{"b2", "b3"}, pass(2, "b2", "b3"))
}
