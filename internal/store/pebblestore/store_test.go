package pebblestore

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

func TestWorksInOneBubbleAfterAnother(t *testing.T) {
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			s, err := OpenInMemory()
			require.NoError(t, err)
			for n := range 600 {
				require.NoError(t, accept(t, s, n))
			}
			require.Equal(t, 600, rounds(t, s))
			require.NoError(t, s.Close())
			require.ErrorIs(t, accept(t, s, 600), errClosed)
		})
	}
}

func TestRefusesAnotherFormat(t *testing.T) {
	fs := vfs.NewMem()
	s := open(t, "data", fs)
	require.NoError(t, s.write(t.Context(), 0, func(e *engine, _ *view) error {
		e.draft.setNumber(formatKey, format+1)
		return nil
	}))
	require.NoError(t, s.Close())
	_, err := Open("data", Options{FS: fs})
	require.ErrorContains(t, err, "has format 5, and this program reads format 4")
}

func TestRefusesASecondProcess(t *testing.T) {
	const variable = "PEBBLESTORE_TEST_HELD_FOLDER"
	if dir := os.Getenv(variable); dir != "" {
		_, err := Open(dir, Options{})
		require.ErrorContains(t, err, dir+" is in use by another process")
		return
	}
	dir := t.TempDir()
	s := open(t, dir, nil)
	second := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	second.Env = append(os.Environ(), variable+"="+dir)
	output, err := second.CombinedOutput()
	require.NoError(t, err, string(output))
	require.NoError(t, accept(t, s, 0))
}

func TestBackupOfARunningStoreOpens(t *testing.T) {
	dir, backup := filepath.Join(t.TempDir(), "new", "data"), filepath.Join(t.TempDir(), "backup")
	s := open(t, dir, nil)
	for n := range 20 {
		require.NoError(t, accept(t, s, n))
	}
	done := make(chan error)
	go func() { done <- s.Backup(backup) }()
	for n := 20; n < 40; n++ {
		require.NoError(t, accept(t, s, n))
	}
	require.NoError(t, <-done)
	require.ErrorIs(t, s.Backup(backup), os.ErrExist)
	for _, folder := range []string{dir, backup} {
		info, err := os.Stat(folder)
		require.NoError(t, err)
		require.EqualValues(t, 0o700, info.Mode().Perm())
	}
	require.GreaterOrEqual(t, rounds(t, open(t, backup, nil)), 20)
	require.Equal(t, 40, rounds(t, s))
}
