// Package cluster shares each account's connections out among nodes. Consul says
// which nodes should hold them; a lease in the Registry says which may.
//
// # Guarantees
//
// An account never has more connections than its limit. A node opens one only
// for a slot that names its lease, and gives the slot up only once the socket has
// closed. Counted from when it sent its last acknowledged beat, a node closes its
// sockets at Lease.Fence, is killed by the kernel at Lease.Kill if it could not,
// and loses its slots and claims no sooner than Lease.Takeover. Only the rates of
// clocks matter, never their readings.
//
// The exception is a socket that the carrier does not see close: a dead host, a
// paused virtual machine, or a frozen process that is PID 1 or not on Linux. An
// account's TakeoverWait, set to the carrier's own timeout, covers it.
//
// A dead node's slots are taken over about half a beat after Lease.Takeover,
// whatever Consul says. Without Consul, membership freezes and traffic goes on.
// Without the Registry, every connection closes at Lease.Fence, and all reopen
// unaided when it returns.
//
// Planned moves go one at a time for each account, across the cluster. One starts
// only while another of the account's connections is bound, and the next waits
// until the moved one is bound and MoveInterval has passed. Both waits end after
// the account's login timeout or Lease.Takeover, whichever is longer. When a limit
// is lowered, the excess closes before any slot is granted.
package cluster
