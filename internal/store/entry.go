package store

// Space keeps one user's entries apart from the others'. The values are stored.
type Space uint8

// The spaces that are not exported hold facts, and are reached through those.
const (
	assemblies Space = iota + 2
	answers
	aliases
	_
	conversations
	recentSendings
	// Catalog holds what is changed at run time and read by every node.
	Catalog
	// Audit holds what operators did.
	Audit
	// Search holds the index over history.
	Search
	holds
	// Usage holds each commit's usage until it is folded into counters.
	Usage
	// Postings holds each commit's additions to Search until they are folded in.
	Postings
	// Cluster holds what nodes tell each other.
	Cluster
	campaignTexts
	// Folds has an entry for each journal, which keeps two folds from overlapping.
	Folds
	joinedParts
	// Damages lists the damage that has been set aside.
	Damages
	// Unreadable keeps the bytes of records that were set aside.
	Unreadable
	replyIDs
	// Inbox holds the messages that apps fetch, and a mark for each that is unread.
	Inbox
	// Settings holds the tenants, channels, routes and plans that the admin API wrote, and their earlier versions.
	Settings
	// Payments holds prepaid tenants' top-ups and corrections.
	Payments
	// Uploads holds tenants' spreadsheets, and how far each has been sent.
	Uploads
	owedNotices
	// Deliveries holds what each commit changes in delivery reports, until it is folded into Reports.
	Deliveries
	// Reports holds the roll-ups of delivery reports.
	Reports
	// Erasures holds the requests to erase an address, and how far texts have been dropped and the files purged.
	Erasures
	// Refusals holds the records of refused messages.
	Refusals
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
