package child

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// clockTick is the unit of CPU time in /proc, the same on every Linux.
const clockTick = 10 * time.Millisecond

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

// OwnCPU returns the time used by this process, without its children.
func OwnCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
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
