package chaos

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/testenv"
)

var mutants = flag.Bool("chaos.mutants", false, "build gateways with a safeguard taken out, and expect the checker to notice")

// mutation replaces pieces of one source file, for one build.
type mutation struct {
	file  string
	edits []edit
}

type edit struct{ old, new string }

var (
	noSync  = mutation{"internal/store/pebblestore/engine.go", []edit{{"pebble.Sync)", "pebble.NoSync)"}}}
	noFence = mutation{"cluster/fence.go", []edit{
		{"due := f.lease != 0 && !time.Now().Before(f.until)", "due := false"},
		{"f.kill.arm(sent.Add(f.times.Kill))", ""},
	}}
)

// apply fails unless each piece is there exactly once.
func (m mutation) apply(t *testing.T) string {
	source, err := os.ReadFile(filepath.Join(testenv.Root(), m.file))
	require.NoError(t, err)
	text := string(source)
	for _, e := range m.edits {
		require.Equal(t, 1, strings.Count(text, e.old), "how often %s has %q, which a mutation replaces", m.file, e.old)
		text = strings.Replace(text, e.old, e.new, 1)
	}
	return text
}

// goCommand is a command of the go tool that sees the mutated file.
func (m mutation) goCommand(t *testing.T, verb string, args ...string) *exec.Cmd {
	if !*mutants {
		t.Skip("mutants run only with -chaos.mutants")
	}
	dir := t.TempDir()
	mutated, overlay := filepath.Join(dir, "mutated.go"), filepath.Join(dir, "overlay.json")
	index, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{m.file: mutated}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(mutated, []byte(m.apply(t)), 0o600))
	require.NoError(t, os.WriteFile(overlay, index, 0o600))
	command := exec.CommandContext(t.Context(), "go", append([]string{verb, "-buildvcs=false", "-overlay", overlay}, args...)...)
	command.Dir = testenv.Root()
	return command
}

func TestMutationsStillApply(t *testing.T) {
	noSync.apply(t)
	noFence.apply(t)
}

func TestMutantWithoutSyncLosesMessages(t *testing.T) {
	t.Parallel()
	output, err := noSync.goCommand(t, "test", "./internal/chaos", "-count=1", "-run=^TestPowerLoss$", "-chaos.faults=power-loss").CombinedOutput()
	require.Error(t, err, "the checker passed it")
	_, found, ok := strings.Cut(string(output), "violation of "+string(check.Heard))
	require.True(t, ok, "it failed for another reason:\n%s", output)
	found, _, _ = strings.Cut(found, "\n")
	t.Logf("caught: %s%s", check.Heard, found)
}

func TestMutantWithoutFenceExceedsConnections(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "shortwire")
	output, err := noFence.goCommand(t, "build", "-o", binary, "./cmd/shortwire").CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, name := range []string{"long-freeze", "postgres-partition"} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, plan{seed: *seed, duration: 20 * time.Second, nodes: 3, rate: *rate, only: []string{name}}, binary)
			f.revive()
			found := check.Check(f.run(f.revive, f.faults()))
			i := slices.IndexFunc(found, func(v check.Violation) bool { return v.Rule == check.Connections })
			require.GreaterOrEqual(t, i, 0, "the checker saw no excess of connections")
			t.Logf("caught: %s", found[i])
		})
	}
}
