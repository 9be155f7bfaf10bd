package localservice

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/hashicorp/consul/api"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
)

// Consul is a development agent, which keeps everything in memory.
type Consul struct {
	process
	path string
	// raft and gossip are addresses that even a lone agent listens on.
	raft, gossip string
	name         string
	settings     []string
}

// StartConsul starts an agent. Each of settings is a piece of HCL.
func StartConsul(settings ...string) (*Consul, error) { return startConsul("local", settings...) }

// StartClient starts an agent that is no server, and joins this one.
func (c *Consul) StartClient(name string) (*Consul, error) {
	return startConsul(name, "server = false", `data_dir = "."`, fmt.Sprintf("retry_join = [%q]", c.gossip))
}

func startConsul(name string, settings ...string) (*Consul, error) {
	c := &Consul{name: name, settings: settings}
	var err error
	if c.path, err = exec.LookPath("consul"); err != nil {
		return nil, fmt.Errorf("consul is %w", ErrNotInstalled)
	}
	if err := child.FreeAddresses(&c.address, &c.raft, &c.gossip); err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "shortwire-consul-"); err != nil {
		return nil, err
	}
	if err := c.Start(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Start starts a stopped agent again, empty and on the same ports.
func (c *Consul) Start() error {
	cmd := exec.Command(c.path, "agent", "-dev", "-bind=127.0.0.1", "-client=127.0.0.1", "-node="+c.name, "-log-level=warn",
		"-hcl", "disable_update_check = true", "-hcl", "connect { enabled = false }",
		"-hcl", fmt.Sprintf("ports { http = %s, server = %s, serf_lan = %s, serf_wan = -1, dns = -1, grpc = -1 }",
			portOf(c.address), portOf(c.raft), portOf(c.gossip)))
	for _, setting := range c.settings {
		cmd.Args = append(cmd.Args, "-hcl", setting)
	}
	cmd.Dir = c.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return c.start(cmd, c.hasLeader)
}

func (c *Consul) hasLeader(ctx context.Context) error {
	client, err := api.NewClient(&api.Config{Address: c.Address()})
	if err != nil {
		return err
	}
	leader, err := client.Status().LeaderWithQueryOptions(new(api.QueryOptions).WithContext(ctx))
	if err == nil && leader == "" {
		return errors.New("it has no leader")
	}
	return err
}

// Stop kills the agent.
func (c *Consul) Stop() { c.stop(os.Kill) }

// Close stops the agent and removes its folder.
func (c *Consul) Close() error {
	c.Stop()
	return os.RemoveAll(c.dir)
}
