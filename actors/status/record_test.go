package status

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type fixed string

func (f fixed) State() string { return string(f) }
func (fixed) Inspect(*Node)   {}

func largeTree(sessions int) *Record {
	root := (*Record)(nil).Add("gateway", "gateway", fixed("running"))
	account := root.Add("shop", "account", fixed("up"))
	for i := range sessions {
		account.Add(strconv.Itoa(i), "session", fixed([]string{"bound", "backoff"}[i%2]))
	}
	return root
}

func TestALargeTreeIsPagedWithItsTotals(t *testing.T) {
	root := largeTree(MaxNodes + 2)
	page, err := root.Tree(Query{Path: "shop", Offset: 10, Limit: 2})
	require.NoError(t, err)
	require.Len(t, page.Children, 2)
	require.Equal(t, "shop/11", page.Children[1].Path)
	require.Equal(t, map[string]int{"bound": MaxNodes/2 + 1, "backoff": MaxNodes/2 + 1}, page.ChildStates)

	for query, shown := range map[Query]int{{}: DefaultLimit, {Depth: 1}: 0, {Limit: math.MaxInt}: MaxNodes - 2} {
		top, _ := root.Tree(query)
		require.Len(t, top.Children[0].Children, shown)
		require.Equal(t, MaxNodes+2, top.Children[0].ChildTotal)
	}
	_, err = root.Tree(Query{Path: "shop/none"})
	require.ErrorIs(t, err, ErrNotFound)
}

func TestChildrenAreFoundByNameAndState(t *testing.T) {
	found, err := largeTree(MaxNodes).Tree(Query{Path: "shop", Name: "999", State: "bound", Offset: 1})
	require.NoError(t, err)
	require.Equal(t, 5, found.ChildTotal)
	require.Equal(t, "9992", found.Children[0].Name)
	require.Equal(t, MaxNodes/2, found.ChildStates["backoff"])
}

func TestTheHistoryIsShort(t *testing.T) {
	root := largeTree(0)
	for i := range 20 {
		root.Failed(Failure{Reason: "cut", Error: strconv.Itoa(i)}, time.Unix(1, 0))
		root.Restarted()
	}
	node, _ := root.Tree(Query{})
	require.Len(t, node.History, historyLength)
	require.Equal(t, "cut: 19", node.LastError)
	require.Equal(t, 20, node.Restarts)
	require.Zero(t, node.NextRetry)
}
