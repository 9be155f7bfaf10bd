package pebblestore

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func TestARealDiskFillsAndEmpties(t *testing.T) {
	mount := t.TempDir()
	if err := syscall.Mount("tmpfs", mount, "tmpfs", 0, "size=16m"); err != nil {
		t.Skipf("mounting a tmpfs is not permitted: %v", err)
	}
	t.Cleanup(func() { require.NoError(t, syscall.Unmount(mount, 0)) })
	neighbour := filepath.Join(mount, "neighbour")
	require.NoError(t, os.WriteFile(neighbour, make([]byte, 6<<20), 0o600))
	s := open(t, filepath.Join(mount, "data"), nil)

	acknowledged, err := acceptUntilRefused(t, s, 0)
	require.ErrorIs(t, err, store.ErrFull)
	require.ErrorIs(t, os.WriteFile(neighbour, make([]byte, 16<<20), 0o600), syscall.ENOSPC)
	require.Equal(t, acknowledged, rounds(t, s))

	require.NoError(t, os.Remove(neighbour))
	require.NoError(t, accept(t, s, acknowledged))
	require.Equal(t, acknowledged+1, rounds(t, s))
}
