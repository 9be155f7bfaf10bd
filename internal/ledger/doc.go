// Package ledger is the one committer. It turns everything that is waiting into
// one synced write, applies the rules of a message's life on the way, and lends
// claimed work to the links that have credit for it.
package ledger

type (
	// Link is one connection's standing with the ledger.
	Link struct{}

	loanState struct{}
	partState struct{}
)
