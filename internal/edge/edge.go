// Package edge bounds what clients can make a node hold or do before their work
// reaches the committer: connections, bytes, decoding and reads of the store.
// Each bound is shared between tenants, which it knows by name.
package edge

import (
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Those who are no tenant share in the bounds under names that no tenant can have.
const (
	// Strangers have not said who they are.
	Strangers = ""
	Operators = "(operators)"
	Suppliers = "(suppliers)"
)

// Bounds are those of one node.
type Bounds struct {
	Connections *Connections
	// Requests and Batches are apart, so that large HTTP requests never hold up smaller ones.
	Requests, Batches Lane
	// SessionBytes are the buffers of the sessions that peers have opened.
	SessionBytes *Budget
	// Unstored are the sessions' messages that wait for a commit.
	Unstored *Backlog
	// Lookups read or change a few records, and Searches read many.
	Lookups, Searches *Turns
	// UploadPreviews and UploadRuns are the uploaded files that are being checked, and being sent.
	UploadPreviews, UploadRuns *Places
}

// Lane bounds the memory and the decoding of HTTP requests of one size.
type Lane struct {
	Bytes *Budget
	Turns *Turns
}

// New returns the bounds that follow from a machine's limits.
func New(machine telemetry.Limits, m *telemetry.Metrics, log zerolog.Logger) *Bounds {
	// More than these ceilings would make nothing faster.
	large, small := min(machine.Memory/4, 512<<20), min(machine.Memory/16, 128<<20)
	halfOfCores := max(machine.Cores/2, 1)
	decoding := turnRules{places: halfOfCores, share: halfOfCores, waiting: 4096, restAfter: 50 * time.Millisecond}
	// Searches leave at least half of the pool of connections to PostgreSQL.
	searches := min(max(halfOfCores, 2), 4)
	b := &Bounds{
		Requests:     Lane{newBudget(m, "request_bytes", small, small/2), newTurns(m, "request_decoding", decoding)},
		Batches:      Lane{newBudget(m, "batch_bytes", large, large/2), newTurns(m, "batch_decoding", decoding)},
		SessionBytes: newBudget(m, "session_bytes", small, small/2),
		Unstored:     newBacklog(m, "unstored_messages", large/(2<<10)),
		Lookups:      newTurns(m, "lookups", turnRules{places: 16, share: 4, waiting: 1024, restAfter: patience}),
		Searches:     newTurns(m, "searches", turnRules{places: searches, share: searches / 2, waiting: 32}),
	}
	b.UploadPreviews, b.UploadRuns = newUploadPlaces(m, "upload_previews", machine, 8), newUploadPlaces(m, "upload_runs", machine, 32)
	b.Connections = newConnections(machine, b.SessionBytes, m, log)
	return b
}

// Default returns bounds for a part of the gateway that runs without a node.
func Default() *Bounds { return New(telemetry.Machine(), telemetry.NewMetrics(), zerolog.Nop()) }
