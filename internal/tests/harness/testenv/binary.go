package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// Binary returns the path of the shortwire program, built from this checkout without
// the race detector. Every package's tests share the file, so it is linked only
// when the sources have changed.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var buildOnce = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), "bin", "test")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// Packages are tested side by side, and none may replace the file under another.
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "shortwire")
	build := exec.Command("go", "build", "-buildvcs=false", "-race=false", "-o", path, "./cmd/shortwire")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building shortwire: %w\n%s", err, output)
	}
	// go test repeats a cached result unless the test has read something that changed.
	_, err = os.Stat(path)
	return path, err
})
