package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

// copiedMark is a file in a data folder whose messages are now PostgreSQL's to send.
const copiedMark = "COPIED-TO-POSTGRESQL"

var errCopyUnfinished = errors.New("`shortwire store copy` into this database has not finished, so it lacks some messages: " +
	"wait for it, or run it again if it has stopped")

// CopyStore copies the embedded store in cfg's data folder, whose node must have
// stopped, into cfg's PostgreSQL database. It returns the number of items copied.
// A folder that an earlier version wrote is migrated first, with its progress in log.
func CopyStore(ctx context.Context, cfg *model.Config, log zerolog.Logger) (items int, err error) {
	dir := cfg.Node.DataDir
	if cfg.Store.Postgres == "" {
		return 0, errors.New("store.postgres is not set: give it the database to copy into")
	}
	// Opening would make an empty store, and copying that would look like success.
	if !hasStore(dir) {
		return 0, fmt.Errorf("there is no store in %s: set node.data_dir to the stopped node's folder", dir)
	}
	to, err := pgstore.Open(ctx, string(cfg.Store.Postgres), pgstore.Options{Node: pgstore.CopyNode, Lease: cfg.Cluster.Lease, Log: zerolog.Nop()})
	if err != nil {
		return 0, err
	}
	err = underLease(ctx, to, cfg, func() error {
		from, err := openFolder(ctx, cfg, log)
		if err != nil {
			return err
		}
		return errors.Join(copyFolder(ctx, dir, from, to, func(n int) { items += n }), from.Close())
	})
	return items, err
}

// copyFolder marks the folder before it unmarks the database, so that wherever it
// stops, a node can start on at most one of them.
func copyFolder(ctx context.Context, dir string, from store.Store, to *pgstore.Store, progress func(n int)) error {
	again, err := to.CopyUnfinished(ctx)
	if err == nil && !again {
		err = refuseCopiedFolder(dir)
	}
	if err == nil {
		err = to.BeginCopy(ctx)
	}
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%w; copy into a new database, before any node or push has used it", err)
	}
	if err != nil {
		return err
	}
	if err = store.Copy(ctx, from, to, progress); err == nil {
		err = markCopied(dir)
	}
	if err == nil {
		err = to.FinishCopy(ctx, from.Code())
	}
	if err != nil {
		return fmt.Errorf("the copy has not finished, so run it again: %w", err)
	}
	return nil
}

// hasStore looks for the file that lists an embedded store's tables.
func hasStore(dir string) bool {
	files, _ := os.ReadDir(dir)
	return slices.ContainsFunc(files, func(file os.DirEntry) bool { return strings.HasPrefix(file.Name(), "MANIFEST-") })
}

func markCopied(dir string) error {
	if err := os.WriteFile(filepath.Join(dir, copiedMark), nil, 0o600); err != nil {
		return err
	}
	return syncFolder(dir)
}

func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func isCopied(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, copiedMark))
	return err == nil
}

func refuseCopiedFolder(dir string) error {
	if !isCopied(dir) {
		return nil
	}
	return fmt.Errorf("the store in %s has been copied to PostgreSQL by `shortwire store copy`, and using it again would send its queued messages twice: "+
		"run the node with store.postgres set to that database or, if no node will ever use that database, delete %s", dir, filepath.Join(dir, copiedMark))
}

// refuseIncompleteDatabase refuses one that is half copied, or that is new while the
// data folder has a store that was never copied.
func refuseIncompleteDatabase(ctx context.Context, s *pgstore.Store, dir string) error {
	unfinished, err := s.CopyUnfinished(ctx)
	if unfinished {
		return errCopyUnfinished
	}
	if err != nil || !hasStore(dir) || isCopied(dir) {
		return err
	}
	unused, err := s.Unused(ctx)
	if unused {
		return fmt.Errorf("the database is empty, and the messages and opt-outs in %s would be left behind: "+
			"run `shortwire store copy` first or, to begin without them, move that folder away", dir)
	}
	return err
}
