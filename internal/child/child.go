// Package child runs a server program beside a benchmark or a test.
package child

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	readyTimeout = time.Minute
	pollInterval = 10 * time.Millisecond
	// clockTick is the unit of CPU time in /proc, the same on every Linux.
	clockTick = 10 * time.Millisecond
	tailBytes = 1000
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
	output, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	p := &Process{command: exec.Command(program, args...), log: output.Name(), ended: make(chan struct{})}
	p.command.Dir, p.command.Stdout, p.command.Stderr = dir, output, output
	p.command.Env = append(p.command.Environ(), env...)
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
func (p *Process) Kill() {
	_ = p.command.Process.Kill() // It may have ended already.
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

// Usage is what a process has consumed.
type Usage struct {
	CPU time.Duration
	// Resident and Peak are in bytes.
	Resident, Peak int64
}

// Usage reads /proc, so it works on Linux only.
func (p *Process) Usage() (Usage, error) {
	dir := filepath.Join("/proc", strconv.Itoa(p.command.Process.Pid))
	stat, statErr := os.ReadFile(filepath.Join(dir, "stat"))
	status, statusErr := os.ReadFile(filepath.Join(dir, "status"))
	if err := errors.Join(statErr, statusErr); err != nil {
		return Usage{}, fmt.Errorf("%w: %s", err, p.Tail())
	}
	var user, system, resident, peak int64
	fields := statFields(stat)
	_, afterResident, _ := strings.Cut(string(status), "VmRSS:")
	_, afterPeak, _ := strings.Cut(string(status), "VmHWM:")
	_, cpuErr := fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	_, residentErr := fmt.Sscan(afterResident, &resident)
	_, peakErr := fmt.Sscan(afterPeak, &peak)
	return Usage{time.Duration(user+system) * clockTick, resident << 10, peak << 10}, errors.Join(cpuErr, residentErr, peakErr)
}

// statFields returns the fields after the program's name, which may hold spaces.
func statFields(stat []byte) []string {
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

// FamilyCPU returns the time used by a process and its children, those that have
// ended included. It reads /proc, so it works on Linux only.
func FamilyCPU(pid int) (total time.Duration, err error) {
	parent := strconv.Itoa(pid)
	if _, err := os.Stat(filepath.Join("/proc", parent)); err != nil {
		return 0, err
	}
	paths, err := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // The process may have ended since.
		if fields := statFields(stat); len(fields) > 14 && (fields[1] == parent || filepath.Base(filepath.Dir(path)) == parent) {
			for _, field := range fields[11:15] {
				ticks, _ := strconv.Atoi(field) // The kernel wrote it.
				total += time.Duration(ticks) * clockTick
			}
		}
	}
	return total, err
}

// FreeAddresses gives each target a different loopback address that nothing listens on.
func FreeAddresses(targets ...*string) error {
	for _, target := range targets {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		*target = listener.Addr().String()
	}
	return nil
}

// Listening reports whether an address accepts connections.
func Listening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}
