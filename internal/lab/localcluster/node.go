// Package localcluster runs a cluster's nodes as processes on loopback, for tests,
// benchmarks and demonstrations.
package localcluster

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
)

const (
	configFile   = "shortwire.yaml"
	probeTimeout = time.Second
)

// Site is what the nodes of a cluster have in common.
type Site struct {
	// Binary is the gateway's program, and Dir gets a folder for each node.
	Binary, Dir string
	// Postgres is a URL and Consul an address. Either may be empty.
	Postgres, Consul string
	// AdminToken, unless empty, guards the admin ports.
	AdminToken string
}

// Node is one gateway. Its Process is nil until it first starts.
type Node struct {
	*child.Process
	Site
	Name string
	// Env is what the references in its configuration stand for. It has the
	// addresses API and ADMIN.
	Env map[string]string
}

// NewNode makes a node's folder, and gives a free address to API, ADMIN and each
// of the variables in ports.
func (s Site) NewNode(name string, ports ...string) (*Node, error) {
	n := &Node{Site: s, Name: name, Env: map[string]string{}}
	n.Dir = filepath.Join(s.Dir, name)
	for _, variable := range append([]string{"API", "ADMIN"}, ports...) {
		address, err := child.FreeAddress()
		if err != nil {
			return nil, err
		}
		n.Env[variable] = address
	}
	return n, os.MkdirAll(n.Dir, 0o700)
}

// Configure writes the node's file: its node, api, admin, store and cluster
// sections, and then rest.
func (n *Node) Configure(rest string) error { return n.write(configFile, rest) }

func (n *Node) write(file, rest string) error {
	own := fmt.Sprintf(`node: {name: %s}
api: {listen: "${API}"}
admin: {listen: "${ADMIN}", token: %q}
store: {postgres: %q}
cluster: {consul: %q}
`, n.Name, n.AdminToken, n.Postgres, n.Consul)
	return os.WriteFile(filepath.Join(n.Dir, file), []byte(own+rest), 0o600)
}

// Environment returns Env in the form that a process takes.
func (n *Node) Environment() (env []string) {
	for name, value := range n.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// Start starts the process, and does not wait for it to be ready.
func (n *Node) Start() error {
	process, err := child.StartWith(n.Environment(), n.Dir, n.Binary, "serve", "--config", configFile)
	if err == nil {
		n.Process = process
	}
	return err
}

// Ready reports whether the node passes its readiness probe.
func (n *Node) Ready() bool {
	response, err := (&http.Client{Timeout: probeTimeout}).Get("http://" + n.Env["ADMIN"] + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// AwaitReady waits until the node is Ready.
func (n *Node) AwaitReady(ctx context.Context) error {
	return n.Await(ctx, "node "+n.Name+" to be ready", n.Ready)
}

// Run runs another of the program's commands in the node's folder and environment.
func (n *Node) Run(ctx context.Context, args ...string) (output string, err error) {
	command := exec.CommandContext(ctx, n.Binary, args...)
	command.Dir, command.Env = n.Dir, append(os.Environ(), n.Environment()...)
	text, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, text)
	}
	return string(text), err
}

// Push publishes a shared configuration, and leaves the node's own file alone.
func (n *Node) Push(ctx context.Context, shared string) error {
	const file = "shared.yaml"
	if err := n.write(file, shared); err != nil {
		return err
	}
	_, err := n.Run(ctx, "config", "push", "--config", file)
	return err
}

// Close kills the process, if there is one.
func (n *Node) Close() {
	if n.Process != nil {
		n.Kill()
	}
}
