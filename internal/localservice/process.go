// Package localservice runs throwaway PostgreSQL and Consul servers on
// loopback, for tests, benchmarks and demonstrations.
package localservice

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const startTimeout = time.Minute

// ErrNotInstalled means that a server's program was not found.
var ErrNotInstalled = errors.New("not installed")

// process is a server that can be stopped and started again.
type process struct {
	dir    string
	cmd    *exec.Cmd
	exited chan struct{}
}

// start runs cmd and waits until ready stops failing.
func (p *process) start(cmd *exec.Cmd, ready func(context.Context) error) error {
	log, err := os.Create(filepath.Join(p.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // Servers are ended by signal, so the status says nothing.
		close(exited)
	}()
	if err := p.await(ready); err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s did not start: %w\n%s", filepath.Base(cmd.Path), err, output)
	}
	return nil
}

func (p *process) await(ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return err
		case <-time.After(25 * time.Millisecond):
		}
	}
}

func (p *process) stop(signal os.Signal) {
	if p.cmd == nil {
		return
	}
	_ = p.cmd.Process.Signal(signal) // It fails only if the server has already gone.
	<-p.exited
	p.cmd = nil
}

// freePorts returns n different loopback ports that nothing listens on.
func freePorts(n int) ([]int, error) {
	ports := make([]int, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}
