// Package e2e tests a whole node from outside: simulated carriers, tenants and
// webhooks talk to it over a network in memory, in virtual time. It has only tests.
package e2e
