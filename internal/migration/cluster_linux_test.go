package migration_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestNewNodesWaitForTheOldOnesAndThenOneMigrates(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testenv.Database(t, testenv.Postgres(t)))
	old := w.serve(releasedProgram(t))
	other := w.settings
	other.name = "second"
	require.NoError(t, child.FreeAddresses(&other.api, &other.admin, &other.listener))

	early := w.run(testenv.Binary(t), other, "serve")
	require.Error(t, early.Wait(t.Context()))
	require.Contains(t, output(early), "stop every node")
	id := w.text(phone, "the old node still works")
	w.awaitStatus(id, "delivered")
	old.Stop(syscall.SIGTERM)

	// The test stands for a third node, which has the migration's lock and then dies.
	conn, err := pgx.Connect(t.Context(), w.postgres)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), `SELECT pg_advisory_lock(x'72656c6561736564'::bigint)`)
	require.NoError(t, err)
	first, second := w.run(testenv.Binary(t), w.settings, "serve"), w.run(testenv.Binary(t), other, "serve")
	for _, p := range []*child.Process{first, second} {
		require.NoError(t, p.Await(t.Context(), "the wait", func() bool { return strings.Contains(output(p), "another node is migrating") }))
	}
	require.NoError(t, conn.Close(t.Context()))
	w.awaitReady(first, w.admin)
	w.awaitReady(second, other.admin)
	require.Equal(t, 1, strings.Count(output(first)+output(second), begunLine))
	w.awaitStatus(id, "delivered")
}

func TestAClusterIsUpgradedWithOrWithoutAPushFirst(t *testing.T) {
	t.Parallel()
	server, consul := testenv.Postgres(t), testenv.Consul(t)
	for _, pushFirst := range []bool{false, true} {
		w := newWorld(t, testenv.Database(t, server))
		w.consul = consul.Address()
		require.NoError(t, w.run(releasedProgram(t), w.settings, "config", "push").Wait(t.Context()))
		old := w.serve(releasedProgram(t))
		id := w.text("+8613900000001", "its usage is still in the journal")
		w.awaitStatus(id, "delivered")
		old.Stop(syscall.SIGTERM)

		if pushFirst {
			push := w.run(testenv.Binary(t), w.settings, "config", "push")
			require.NoError(t, push.Wait(t.Context()), output(push))
		}
		p := w.serve(testenv.Binary(t))
		w.awaitStatus(id, "delivered")
		w.checkUsage()
		p.Stop(syscall.SIGTERM)
	}
}
