package localservice

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
)

// PgBouncer is a pooler with default settings.
type PgBouncer struct{ process }

const pgBouncerSettings = `[databases]
* = host=127.0.0.1 port=%s
[pgbouncer]
pool_mode = %s
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = trust
auth_file = users
`

// StartPgBouncer starts a pooler for all of the server's databases. mode is its pool_mode.
func (p *Postgres) StartPgBouncer(mode string) (*PgBouncer, error) {
	path, err := exec.LookPath("pgbouncer")
	if err != nil {
		// Debian keeps it off most users' PATH.
		if path, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			return nil, fmt.Errorf("pgbouncer is %w", ErrNotInstalled)
		}
	}
	b := &PgBouncer{}
	if b.address, err = child.FreeAddress(); err != nil {
		return nil, err
	}
	if b.dir, err = os.MkdirTemp(p.dir, "pgbouncer-"); err != nil {
		return nil, err
	}
	// It runs as the server's user, since it too refuses to run as root.
	cmd := exec.Command(path, "pgbouncer.ini")
	cmd.Dir, cmd.SysProcAttr = b.dir, &syscall.SysProcAttr{Credential: p.owner, Setpgid: true}
	err = errors.Join(
		os.Chmod(b.dir, 0o755),
		os.WriteFile(filepath.Join(b.dir, "pgbouncer.ini"), fmt.Appendf(nil, pgBouncerSettings, portOf(p.address), mode, portOf(b.address)), 0o644),
		os.WriteFile(filepath.Join(b.dir, "users"), []byte(`"shortwire" ""`+"\n"), 0o644))
	if err == nil {
		err = b.start(cmd, func(context.Context) error {
			if !child.Listening(b.address) {
				return errors.New("its port is closed")
			}
			return nil
		})
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close stops the pooler and removes its folder.
func (b *PgBouncer) Close() error {
	b.stop(os.Kill)
	return os.RemoveAll(b.dir)
}
