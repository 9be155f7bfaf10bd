// Package chaos runs gateways under load through a seeded schedule of faults, and has
// package check judge what the tenants and carriers saw. Its tests are the entry
// points; the program does not contain it.
package chaos
