// Package child runs a server program beside a benchmark or a test.
package child

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	readyTimeout = time.Minute
	pollInterval = 10 * time.Millisecond
	tailBytes    = 1000
)

// Process is a program that was started.
type Process struct {
	command *exec.Cmd
	log     string
	ended   chan struct{}
}

// Start runs a program in dir, with its output in a file there.
func Start(dir, program string, args ...string) (*Process, error) {
	return StartWith(nil, dir, program, args...)
}

// StartWith is Start with more variables, each NAME=value, in the environment.
func StartWith(env []string, dir, program string, args ...string) (*Process, error) {
	command := exec.Command(program, args...)
	command.Dir = dir
	command.Env = append(command.Environ(), env...)
	return StartCommand(command)
}

// StartCommand starts a command, with its output in a file in its Dir.
func StartCommand(command *exec.Cmd) (*Process, error) {
	output, err := os.Create(filepath.Join(command.Dir, filepath.Base(command.Path)+".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	command.Stdout, command.Stderr = output, output
	p := &Process{command: command, log: output.Name(), ended: make(chan struct{})}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // Await reports how it ended.
		close(p.ended)
	}()
	return p, nil
}

// Await polls until ready is true, and fails if the program ends or a minute passes.
func (p *Process) Await(ctx context.Context, what string, ready func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for !ready() {
		select {
		case <-p.ended:
			return fmt.Errorf("waiting for %s: %v: %s", what, p.command.ProcessState, p.Tail())
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w: %s", what, ctx.Err(), p.Tail())
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// Log returns the file that has the program's output.
func (p *Process) Log() string { return p.log }

// Tail returns the end of the program's output.
func (p *Process) Tail() string {
	output, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(string(output[max(len(output)-tailBytes, 0):]))
}

// Kill ends the program at once, and waits for that.
func (p *Process) Kill() { p.Stop(os.Kill) }

// Stop sends the program a signal, and waits until it has ended.
func (p *Process) Stop(signal os.Signal) {
	_ = p.Signal(signal) // It may have ended already.
	<-p.ended
}

// PID returns the process id.
func (p *Process) PID() int { return p.command.Process.Pid }

// Signal sends the program a signal.
func (p *Process) Signal(signal os.Signal) error { return p.command.Process.Signal(signal) }

// Wait fails unless the program ends with success within a minute.
func (p *Process) Wait(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	select {
	case <-ctx.Done():
		return fmt.Errorf("waiting for the program to end: %w: %s", ctx.Err(), p.Tail())
	case <-p.ended:
	}
	if state := p.command.ProcessState; !state.Success() {
		return fmt.Errorf("%v: %s", state, p.Tail())
	}
	return nil
}

// ExitCode says whether the program has ended, and how: -1 stands for a signal.
func (p *Process) ExitCode() (code int, ended bool) {
	select {
	case <-p.ended:
		return p.command.ProcessState.ExitCode(), true
	default:
		return 0, false
	}
}
