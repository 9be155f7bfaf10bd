package testenv

import (
	"testing"

	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
)

// Consul starts a Consul agent that ends with the test. Each of settings is a
// piece of HCL.
func Consul(t testing.TB, settings ...string) *localservice.Consul {
	t.Helper()
	agent, err := localservice.StartConsul(settings...)
	adopt(t, "consul", agent, err)
	return agent
}

// ConsulClient starts an agent that joins server, and ends with the test.
func ConsulClient(t testing.TB, server *localservice.Consul, name string) *localservice.Consul {
	t.Helper()
	agent, err := server.StartClient(name)
	adopt(t, "consul", agent, err)
	return agent
}
