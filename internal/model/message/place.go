package message

// Stage is how far a stored message, event or receipt has come. The values are stored.
type Stage uint8

// The stages.
const (
	// Absent is not stored, or no longer.
	Absent Stage = iota
	// Waiting is on a timer, and perhaps in a queue.
	Waiting
	// InFlight has been claimed for one connection, by one process.
	InFlight
	// Archived is written again only to remove its text or addresses, and leaves only by age.
	Archived
)
