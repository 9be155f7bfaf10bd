package store

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// DamageShownFor is how long damage that has been set aside is listed.
	DamageShownFor = 7 * 24 * time.Hour
	// mostDamage bounds each list of damage.
	mostDamage = 1000
)

// Damage is a part of the store that could not be read.
type Damage struct {
	// Where names a file, a record or an entry.
	Where string `json:"where"`
	// Detail says what was wrong, and what is lost.
	Detail string `json:"detail"`
	// Records counts the unfinished messages, events and receipts that were given up.
	Records int64 `json:"records"`
}

// Undecodable describes a record that cannot be decoded.
func Undecodable(id protocol.ID, cause error) Damage {
	return Damage{Where: "record " + id.String(), Detail: "cannot be decoded, and is passed over: " + cause.Error()}
}

// Write returns the write that lists damage which will not be met again, as it is being set aside.
func (d Damage) Write() EntryWrite {
	value, _ := json.Marshal(d) // JSON can hold any strings and numbers.
	return EntryWrite{Entry: Entry{Key: Key{Damages, d.Where}, Value: value, Expires: time.Now().Add(DamageShownFor).Unix()}}
}

// DamageLog is the damage that one process has met. The back ends embed it.
type DamageLog struct {
	Log zerolog.Logger

	mu  sync.Mutex
	met map[string]metDamage
}

type metDamage struct {
	Damage
	at time.Time
}

// ReportDamage implements Reader.
func (l *DamageLog) ReportDamage(d Damage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.met[d.Where]; !known {
		if len(l.met) >= mostDamage {
			return
		}
		l.Log.Error().Str("where", d.Where).Str("detail", d.Detail).Int64("records", d.Records).Msg("the store is damaged; the rest of it goes on")
	}
	if l.met == nil {
		l.met = map[string]metDamage{}
	}
	l.met[d.Where] = metDamage{d, time.Now()}
}

// ListDamage returns what a store lists and what this process has met, in the order of their places.
func (l *DamageLog) ListDamage(ctx context.Context, from Reader) (all []Damage, _ error) {
	stored, err := from.ScanEntries(ctx, EntryRange{Space: Damages, Limit: mostDamage})
	for _, entry := range stored {
		d := Damage{Where: entry.Name}
		_ = json.Unmarshal(entry.Value, &d) // Its place is known even so.
		all = append(all, d)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for where, met := range l.met {
		if time.Since(met.at) > DamageShownFor {
			delete(l.met, where)
		} else {
			all = append(all, met.Damage)
		}
	}
	slices.SortStableFunc(all, func(a, b Damage) int { return strings.Compare(a.Where, b.Where) })
	return slices.CompactFunc(all, func(a, b Damage) bool { return a.Where == b.Where }), err
}
