package localservice

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
)

// Postgres is a PostgreSQL server in a temporary folder. It syncs its commits.
type Postgres struct {
	process
	bin       string
	owner     *syscall.Credential
	databases atomic.Int32
}

// StartPostgres makes and starts an empty server.
func StartPostgres() (*Postgres, error) { return StartPostgresIn("") }

// StartPostgresIn is StartPostgres with the data below a folder, where empty is
// the temporary one.
func StartPostgresIn(parent string) (*Postgres, error) {
	return startPostgres(parent, "initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C")
}

// startPostgres starts a server on the data that a PostgreSQL tool writes.
func startPostgres(parent, tool string, args ...string) (*Postgres, error) {
	p := &Postgres{}
	if err := p.prepare(parent); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	if output, err := p.command(tool, append(args, "--username=shortwire")...).CombinedOutput(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w\n%s", tool, err, output), p.Close())
	}
	if err := p.Start(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Postgres) prepare(parent string) (err error) {
	if p.bin, err = postgresFolder(); err != nil {
		return err
	}
	if p.address, err = child.FreeAddress(); err != nil {
		return err
	}
	if p.dir, err = os.MkdirTemp(parent, "shortwire-postgres-"); err != nil || os.Geteuid() != 0 {
		return err
	}
	// PostgreSQL refuses to run as root.
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(p.dir, uid, gid)
}

// postgresFolder finds the server's programs, which Debian keeps off PATH.
func postgresFolder() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	if paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(paths) > 0 {
		return filepath.Dir(paths[len(paths)-1]), nil
	}
	return "", fmt.Errorf("PostgreSQL is %w", ErrNotInstalled)
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, name), append([]string{"-D", filepath.Join(p.dir, "data")}, args...)...)
	cmd.Dir = p.dir
	// In a group of its own, Ctrl-C does not stop it before its clients.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner, Setpgid: true}
	return cmd
}

// Start starts a stopped server again, with its data and on its port.
func (p *Postgres) Start() error {
	cmd := p.command("postgres", "-p", portOf(p.address), "-h", "127.0.0.1", "-k", "",
		"-c", "shared_buffers=256MB", "-c", "max_wal_size=4GB")
	return p.start(cmd, func(ctx context.Context) error { return p.exec(ctx, "SELECT") })
}

// Stop ends the server as a crash would, with no checkpoint.
func (p *Postgres) Stop() { p.stop(syscall.SIGQUIT) }

// Close stops the server and removes its data.
func (p *Postgres) Close() error {
	p.Stop()
	return os.RemoveAll(p.dir)
}

// CPU returns the time that the running server's processes have used.
func (p *Postgres) CPU() (time.Duration, error) { return child.FamilyCPU(p.running.PID()) }

// URL connects to the server's first database.
func (p *Postgres) URL() string { return p.url("postgres") }

func (p *Postgres) url(database string) string {
	return "postgres://shortwire@" + p.Address() + "/" + database + "?sslmode=disable"
}

// NewDatabase makes an empty database and returns its URL.
func (p *Postgres) NewDatabase() (string, error) {
	name := fmt.Sprint("shortwire", p.databases.Add(1))
	return p.url(name), p.run("CREATE DATABASE " + name)
}

// StartStandby starts a copy of the server, for which its commits then wait.
func (p *Postgres) StartStandby() (*Postgres, error) {
	standby, err := startPostgres(filepath.Dir(p.dir), "pg_basebackup", "--host=127.0.0.1", "--port="+portOf(p.address),
		"--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	if err != nil {
		return nil, err
	}
	err = p.run("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()")
	if err == nil {
		err = p.await("the standby", func(ctx context.Context) error {
			return p.exec(ctx, "DO $$ BEGIN ASSERT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync'); END $$")
		})
	}
	if err != nil {
		return nil, errors.Join(err, standby.Close())
	}
	return standby, nil
}

// Promote makes a standby take writes.
func (p *Postgres) Promote() error { return p.run("SELECT pg_promote()") }

func (p *Postgres) run(statements ...string) error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	return p.exec(ctx, statements...)
}

func (p *Postgres) exec(ctx context.Context, statements ...string) error {
	conn, err := pgx.Connect(ctx, p.URL())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
