package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
)

// SuiteOptions says what the suite measures.
type SuiteOptions struct {
	// Binary is the gateway's program.
	Binary string
	// Rows are names of rows, or of families such as "http". Empty means all
	// but the slow ones; "all" means those too.
	Rows []string
	// Duration is how long each row sends. Default 10s.
	Duration time.Duration
	// Messages, when set, replaces the size of late, prepaid, cold and cluster/late.
	Messages int64
	// Dir holds the data, and must be on a real disk. Default /var/tmp.
	Dir string
	// Profiles, when set, is a folder that gets CPU profiles of each gateway.
	Profiles string
	Out      io.Writer
}

// row is one line of the table. A file adds its rows with register.
type row struct {
	// name is family/member, or a family alone.
	name string
	// slow rows run only when asked for.
	slow bool
	// times is the goal as a multiple of the yardstick, or 0.
	times float64
	// rival rows are measured in turns with the yardstick.
	rival bool
	// noSlowerThan names a row whose rate is a goal for this one, when both are chosen.
	noSlowerThan string
	run          func(context.Context, *suite) (measurement, error)
}

// measurement is what a row found. What is zero does not apply.
type measurement struct {
	rate float64
	// cpu is the server's for each message, and loadCPU that of the tenants and carriers.
	cpu, loadCPU time.Duration
	// peak is resident bytes.
	peak  int64
	goals []goal
	// note is a figure that has no target.
	note string
}

// goal is a figure and its target.
type goal struct {
	figure, target string
	met            bool
}

func under(what string, got, limit time.Duration) goal {
	return goal{what + " " + millis(got), "under " + limit.String(), got < limit}
}

func within(peak, limit int64) goal {
	return goal{fmt.Sprintf("%d MB", peak/1e6), fmt.Sprintf("at most %d MB", limit/1e6), peak <= limit}
}

func multiple(ratio float64, of string, least float64) goal {
	return goal{fmt.Sprintf("%.1f×%s", ratio, of), fmt.Sprintf("at least %g×", least), ratio >= least}
}

func micros(d time.Duration) string { return fmt.Sprintf("%.1f µs", d.Seconds()*1e6) }

// families holds the rows by their place in the table.
var families = map[int][]row{}

func register(place int, rows ...row) { families[place] = append(families[place], rows...) }

func allRows() (rows []row) {
	for _, place := range slices.Sorted(maps.Keys(families)) {
		rows = append(rows, families[place]...)
	}
	return rows
}

// Rows returns the name of every row, in order.
func Rows() (names []string) {
	for _, r := range allRows() {
		names = append(names, r.name)
	}
	return names
}

func (r row) named(name string) bool {
	return name == "all" || name == r.name || strings.HasPrefix(r.name, name+"/")
}

func choose(names []string) ([]row, error) {
	rows := allRows()
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.named(name) }) {
			return nil, fmt.Errorf("%q is not a row; use all, or any of %s", name, strings.Join(Rows(), ", "))
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool {
		if len(names) == 0 {
			return r.slow
		}
		return !slices.ContainsFunc(names, r.named)
	}), nil
}

// Suite measures rows and prints each as it ends, after any that it is compared
// with. It fails if a row could not be measured or left a message unfinished. A
// missed goal is printed, and is not an error.
func Suite(ctx context.Context, options SuiteOptions) error {
	rows, err := choose(options.Rows)
	if err != nil {
		return err
	}
	if options.Messages < 0 || options.Messages > recipients {
		return fmt.Errorf("messages must be from 1 to %d, so that each has a phone of its own", recipients)
	}
	if options.Profiles != "" {
		if err := os.MkdirAll(options.Profiles, 0o750); err != nil {
			return err
		}
	}
	if options.Binary, err = exec.LookPath(options.Binary); err != nil {
		return err
	}
	if options.Binary, err = filepath.Abs(options.Binary); err != nil {
		return err
	}
	options.Duration, options.Dir = cmp.Or(options.Duration, defaultDuration), cmp.Or(options.Dir, "/var/tmp")
	s := &suite{SuiteOptions: options, chosen: rows, results: map[string]measurement{}, ahead: map[string]measurement{}}
	fmt.Fprintf(s.Out, columns, "row", "messages/s", "× Kannel", "CPU µs", "peak MB", "goal")
	for _, r := range rows {
		s.measure(ctx, r)
	}
	return errors.Join(append(s.failures, ctx.Err())...)
}

type suite struct {
	SuiteOptions
	chosen []row
	// ahead has the rows that were measured with the yardstick.
	ahead map[string]measurement
	// results has every row that has run; one that failed has a zero measurement.
	results  map[string]measurement
	failures []error
	// running is the row being measured, which names its profiles.
	running string
}

// result returns another row's measurement, taking it first if need be.
func (s *suite) result(ctx context.Context, name string) (measurement, error) {
	for _, r := range allRows() {
		if r.name == name {
			s.measure(ctx, r)
		}
	}
	if s.results[name].rate == 0 {
		return measurement{}, fmt.Errorf("there is no rate for %s to compare with", name)
	}
	return s.results[name], nil
}

func (s *suite) rate(ctx context.Context, name string) (float64, error) {
	m, err := s.result(ctx, name)
	return m.rate, err
}

const columns = "%-28s %10s %9s %7s %8s  %s\n"

func (s *suite) measure(ctx context.Context, r row) {
	if _, done := s.results[r.name]; done || ctx.Err() != nil {
		return
	}
	s.results[r.name] = measurement{}
	m, err := s.run(ctx, r)
	switch {
	case errors.Is(err, kannel.ErrNotInstalled):
		fmt.Fprintf(s.Out, "%-28s skipped: %v\n", r.name, kannel.ErrNotInstalled)
	case errors.Is(err, localservice.ErrNotInstalled):
		fmt.Fprintf(s.Out, "%-28s skipped: %v\n", r.name, err)
	case err != nil:
		s.failures = append(s.failures, fmt.Errorf("%s: %w", r.name, err))
		fmt.Fprintf(s.Out, "%-28s FAILED: %v\n", r.name, err)
	default:
		s.results[r.name] = m
		s.print(ctx, r, m)
	}
}

func (s *suite) run(ctx context.Context, r row) (measurement, error) {
	if r.rival {
		_, _ = s.rate(ctx, yardstickRow) // Without Kannel the row runs alone.
	}
	if m, measured := s.ahead[r.name]; measured {
		return m, nil
	}
	defer func(outer string) { s.running = outer }(s.running)
	s.running = r.name
	return r.run(ctx, s)
}

func (s *suite) print(ctx context.Context, r row, m measurement) {
	var ratio float64
	if m.rate > 0 {
		if yardstick, err := s.rate(ctx, yardstickRow); err == nil {
			ratio = m.rate / yardstick
		}
	}
	if r.times > 0 && ratio > 0 {
		m.goals = append(m.goals, multiple(ratio, "", r.times))
	}
	if other := s.results[r.noSlowerThan]; other.rate > 0 {
		m.goals = append(m.goals, share(r.name, m.rate, r.noSlowerThan, other.rate, 100))
	}
	verdicts := make([]string, len(m.goals))
	for i, g := range m.goals {
		verdict := "MISSED"
		if g.met {
			verdict = "met"
		}
		verdicts[i] = fmt.Sprintf("%s, %s: %s", g.figure, g.target, verdict)
	}
	if m.note != "" {
		verdicts = append(verdicts, m.note)
	}
	fmt.Fprintf(s.Out, columns, r.name, cell("%.0f", m.rate), cell("%.1f", ratio),
		cell("%.1f", m.cpu.Seconds()*1e6), cell("%.0f", float64(m.peak)/1e6), strings.Join(verdicts, "; "))
}

func cell(format string, value float64) string {
	if value == 0 {
		return "-"
	}
	return fmt.Sprintf(format, value)
}
