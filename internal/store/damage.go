package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// DamageShownFor is how long damage that has been set aside is listed.
	DamageShownFor = 7 * 24 * time.Hour
	// mostDamage bounds the list of damage.
	mostDamage = 1000
	passedOver = "cannot be decoded, and is passed over: "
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
	return Damage{Where: "record " + id.String(), Detail: passedOver + cause.Error()}
}

// UndecodableEntry describes an entry that cannot be decoded. owner says whose it is, such as "catalog".
func UndecodableEntry(owner, name string, cause error) Damage {
	return Damage{Where: fmt.Sprintf("%s entry %q", owner, name), Detail: passedOver + cause.Error()}
}

func (d Damage) String() string { return d.Where + " " + d.Detail }

// Write returns the write that lists damage which will not be met again, as it is being set aside.
func (d Damage) Write() EntryWrite {
	value, _ := json.Marshal(d) // JSON can hold any strings and numbers.
	return EntryWrite{Entry: Entry{Key: Key{Damages, d.Where}, Value: value, Expires: time.Now().Add(DamageShownFor).Unix()}}
}

// DamageLog is the damage that one process knows of. The back ends embed it.
type DamageLog struct {
	Log zerolog.Logger

	mu    sync.Mutex
	known map[string]knownDamage
}

type knownDamage struct {
	Damage
	until time.Time
}

// ReportDamage implements Reader.
func (l *DamageLog) ReportDamage(d Damage) {
	// What has been given up is reported only once, so it is logged even when the list is full.
	if isNew := l.add(d, time.Now().Add(DamageShownFor)); isNew || d.Records > 0 {
		l.Log.Error().Str("where", d.Where).Str("detail", d.Detail).Int64("records", d.Records).Msg("the store is damaged; the rest of it goes on")
	}
}

func (l *DamageLog) add(d Damage, until time.Time) (isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.known == nil {
		l.known = map[string]knownDamage{}
	}
	old, known := l.known[d.Where]
	if !known && len(l.known) >= mostDamage || d.Records < old.Records {
		return false
	}
	l.known[d.Where] = knownDamage{d, until}
	return !known
}

// LoadDamage adds what earlier processes and other nodes have set aside.
func (l *DamageLog) LoadDamage(ctx context.Context, from Reader) error {
	stored, err := from.ScanEntries(ctx, EntryRange{Space: Damages, Limit: mostDamage})
	for _, entry := range stored {
		d := Damage{Where: entry.Name}
		_ = json.Unmarshal(entry.Value, &d) // Its place is known even so.
		l.add(d, time.Unix(entry.Expires, 0))
	}
	return err
}

// Damage implements Reader.
func (l *DamageLog) Damage() (all []Damage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.known, func(_ string, d knownDamage) bool { return time.Now().After(d.until) })
	for _, d := range l.known {
		all = append(all, d.Damage)
	}
	slices.SortFunc(all, func(a, b Damage) int { return cmp.Compare(a.Where, b.Where) })
	return all
}

// GivenUp adds up the records that some damage has cost.
func GivenUp(all []Damage) (records int64) {
	for _, d := range all {
		records += d.Records
	}
	return records
}
