// Package interop holds only tests: the whole gateway, on loopback, against
// programs that others wrote.
package interop
