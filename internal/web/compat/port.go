package compat

import "github.com/shortwire-sms/shortwire/internal/model"

// Port keeps a request within its tenant's shares of the node.
type Port interface {
	// Admit may wait. When it reports false, the port gives the answer.
	Admit(tenant *model.Tenant, readsStore bool) bool
	// Decoded says that the request now only waits for the store.
	Decoded()
}

// PortKey is that of the request's user value which is its Port, if it has one.
type PortKey struct{}

func (c *call) admitted() bool {
	port, ok := c.UserValue(PortKey{}).(Port)
	return !ok || port.Admit(c.tenant, string(c.Path()) == "/balance" || string(c.Path()) == "/rate")
}

func (c *call) decoded() {
	if port, ok := c.UserValue(PortKey{}).(Port); ok {
		port.Decoded()
	}
}
