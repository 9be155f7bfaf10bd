// Package testkit has what it takes to test an SMS gateway or an actor: virtual
// time, actor probes, a network with faults, and a scriptable carrier, tenant
// and webhook receiver. The peers need no test, and are cheap enough to be a
// load generator.
package testkit
