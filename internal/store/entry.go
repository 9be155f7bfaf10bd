package store

// Space keeps one user's entries apart from the others'. The values are stored.
type Space uint8

// Each space has one owning package.
const (
	// CarrierIDs maps a carrier's id to the part that awaits its receipt.
	CarrierIDs Space = iota + 1
	// Assemblies finds the long messages whose parts are still arriving.
	Assemblies
	Idempotency
	// Aliases maps an id that a tenant holds to the message, where it cannot be computed.
	Aliases
	// Contents holds a text that many messages share.
	Contents
	// Conversations remembers which tenant last wrote to a phone from a shared number.
	Conversations
	// Frequency remembers a tenant's recent messages to one phone.
	Frequency
	// Catalog holds what is changed at run time and read by every node.
	Catalog
	// Audit holds what operators did.
	Audit
	// Search holds the indexes over history.
	Search
	// Holds confines the marketing that a banned account was carrying.
	Holds
	// Usage holds each commit's usage until it is folded into counters.
	Usage
	// Postings holds each commit's additions to Search until they are folded in.
	Postings
	// Cluster holds what nodes tell each other.
	Cluster
	// Reached remembers the phones that a campaign has written to.
	Reached
	// Folds has an entry for each journal, which keeps two folds from overlapping.
	Folds
	// Spaces is above them all.
	Spaces
)

// Key names an entry. Name is any bytes, at most 1,024 of them.
type Key struct {
	Space Space
	Name  string
}

// Entry is a value found by key.
type Entry struct {
	Key
	// Version is not 0, and changes with each write.
	Version uint64
	Value   []byte
	// Expires is the Unix second after which Sweep removes the entry; 0 is never.
	Expires int64
}

// EntryRange selects a space's entries with names in [From, To). An empty To
// has no upper bound.
type EntryRange struct {
	Space    Space
	From, To string
	Reverse  bool
	Limit    int
}

// Counter is a named sum. Its name is any bytes, at most 1,024 of them.
type Counter struct {
	Name  string
	Value int64
}
