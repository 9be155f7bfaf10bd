package chaos

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

var mutants = flag.Bool("chaos.mutants", false, "build gateways with a safeguard taken out, and expect the checker to notice")

// mutation rewrites, for one build, whatever its patterns match in a folder's source.
type mutation struct {
	folder      string
	patterns    []string
	replacement string
}

var (
	noSync = mutation{"internal/store", []string{`\bpebble\.Sync\b`}, "pebble.NoSync"}
	// noFence puts off the deadlines that cluster.lease.fence and cluster.lease.kill set.
	noFence = mutation{"cluster", []string{`\.Add\([\w.]+\.Fence\)`, `\.Add\([\w.]+\.Kill\)`}, ".Add(time.Hour)"}
	// noRelease leaves reserved the price of a message that ends without being charged.
	noRelease = mutation{"internal/engine/lifecycle", []string{`lc\.holdAtMost\(m, 0\)`}, ""}
)

// apply returns the changed files by path. It fails if a pattern matches nothing.
func (m mutation) apply(t *testing.T) map[string]string {
	sources, changed := map[string]string{}, map[string]string{}
	require.NoError(t, filepath.WalkDir(filepath.Join(testenv.Root(), m.folder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		sources[path] = string(source)
		return err
	}))
	for _, pattern := range m.patterns {
		compiled, matched := regexp.MustCompile(pattern), false
		for path, source := range sources {
			if compiled.MatchString(source) {
				sources[path] = compiled.ReplaceAllLiteralString(source, m.replacement)
				changed[path], matched = sources[path], true
			}
		}
		require.True(t, matched, "nothing in %s matches %s, which a mutation replaces", m.folder, pattern)
	}
	return changed
}

// goCommand is a command of the go tool that sees the mutated files.
func (m mutation) goCommand(t *testing.T, verb string, args ...string) *exec.Cmd {
	if !*mutants {
		t.Skip("mutants run only with -chaos.mutants")
	}
	replace := map[string]string{}
	for path, source := range m.apply(t) {
		replace[path] = filepath.Join(t.TempDir(), filepath.Base(path))
		require.NoError(t, os.WriteFile(replace[path], []byte(source), 0o600))
	}
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	index, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, index, 0o600))
	command := exec.CommandContext(t.Context(), "go", append([]string{verb, "-buildvcs=false", "-overlay", overlay}, args...)...)
	command.Dir = testenv.Root()
	return command
}

func TestMutationsStillApply(t *testing.T) {
	noSync.apply(t)
	noFence.apply(t)
	noRelease.apply(t)
}

func TestMutantWithoutSyncLosesMessages(t *testing.T) { noSync.breaks(t, check.Heard) }

func TestMutantWithoutReleaseKeepsMoneyReserved(t *testing.T) { noRelease.breaks(t, check.Balances) }

// breaks requires that a run with losses of power finds a violation of a rule.
func (m mutation) breaks(t *testing.T, rule check.Rule) {
	t.Parallel()
	output, err := m.goCommand(t, "test", "./internal/lab/chaos", "-count=1", "-run=^TestPowerLoss$", "-chaos.faults=power-loss").CombinedOutput()
	require.Error(t, err, "the checker passed it")
	_, found, ok := strings.Cut(string(output), "violation of "+string(rule))
	require.True(t, ok, "it failed for another reason:\n%s", output)
	found, _, _ = strings.Cut(found, "\n")
	t.Logf("caught: %s%s", rule, found)
}

func TestMutantWithoutFenceExceedsConnections(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "shortwire")
	output, err := noFence.goCommand(t, "build", "-o", binary, "./cmd/shortwire").CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, name := range []string{"long-freeze", "postgres-partition"} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, plan{seed: *seed, duration: 20 * time.Second, nodes: 3, rate: *rate, nuisance: 0.01, only: []string{name}}, binary)
			f.revive()
			found := check.Check(f.run(f.revive, f.faults()))
			i := slices.IndexFunc(found, func(v check.Violation) bool { return v.Rule == check.Connections })
			require.GreaterOrEqual(t, i, 0, "the checker saw no excess of connections")
			t.Logf("caught: %s", found[i])
		})
	}
}
