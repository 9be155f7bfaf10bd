// Package released reads what earlier releases stored: the embedded store's format 3 and
// PostgreSQL's schema 1. Only the migration imports it. Nothing here follows the present
// layouts: it changes only if a type that it fills does.
package released

import (
	"context"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The spaces of entries whose form has changed, or that are no longer used.
const (
	CarrierIDs store.Space = 1
	Assemblies store.Space = 2
	Contents   store.Space = 5
	Sendings   store.Space = 7
	Search     store.Space = 10
	Holds      store.Space = 11
	Usage      store.Space = 12
	Postings   store.Space = 13
)

// PageSize is about how many records or entries are read at a time.
const PageSize = 2000

var (
	be         = binary.BigEndian
	errDamaged = errors.New("the earlier version's data holds a damaged value")
)

// Cursor is a position in one of a Source's lists. The first page is at nil, and nil follows the last.
type Cursor []byte

// Source is the released tables of a store that is open.
type Source interface {
	// Records returns a page of the records at a stage, in about the order of their ids.
	Records(ctx context.Context, stage message.Stage, at Cursor) (_ []Record, next Cursor, _ error)
	// LoggedIDs returns a page of the entries of CarrierIDs that the store does not find by itself.
	LoggedIDs(ctx context.Context, at Cursor) (_ []store.Entry, next Cursor, _ error)
	// Clear deletes all the entries of some spaces, however many they are.
	Clear(ctx context.Context, spaces ...store.Space) error
	// Drop deletes the released tables, and gives back their space and that of the cleared entries.
	Drop(ctx context.Context) error
}

// Record is a record as it was released: an account is named within its channel, and a part has no Key.
type Record struct {
	store.Record
	// SharedBody, unless 0, gives the BodyKey of the entry that has the message's text.
	SharedBody protocol.ID
	// ReceiptChannel is the channel of a receipt's account.
	ReceiptChannel string
	// PartOf is set, in place of a message, for a part that was joined to one.
	PartOf protocol.ID
}

// BodyKey names the entry of a text that the recipients of one request share.
func BodyKey(shared protocol.ID) store.Key {
	return store.Key{Space: Contents, Name: string(be.AppendUint64(nil, uint64(shared)))}
}

// PartRef is the part that a carrier's id stands for.
type PartRef struct {
	Message       protocol.ID
	Attempt, Part int
}

// DecodePartRef reads an entry of CarrierIDs.
func DecodePartRef(e *store.Entry) (PartRef, error) {
	if len(e.Value) != 11 {
		return PartRef{}, errDamaged
	}
	return PartRef{protocol.ID(be.Uint64(e.Value)), int(be.Uint16(e.Value[8:])), int(e.Value[10])}, nil
}

// Hold is a tenant's marketing on a route, kept to one account.
type Hold struct {
	Tenant, Route, Channel, Account string
	Since                           message.Time
}

// DecodeHold reads an entry of Holds.
func DecodeHold(e *store.Entry) (h Hold, _ error) {
	r := newReader(e.Value)
	h.Tenant, h.Route, _ = strings.Cut(e.Name, "\x00")
	r.strings(&h.Channel, &h.Account)
	readInt(r, &h.Since)
	return h, r.err
}

// UsageRow is one row of the usage journal. Values are in the order of the measures.
type UsageRow struct {
	Day                                                      int32
	Tenant, Label, Channel, Currency, CostCurrency, Campaign string
	Values                                                   []int64
}

// DecodeUsage reads an entry of Usage.
func DecodeUsage(e *store.Entry) (rows []UsageRow, _ error) {
	r := newReader(e.Value)
	for r.rest != "" {
		var row UsageRow
		readInt(r, &row.Day)
		r.strings(&row.Tenant, &row.Label, &row.Channel, &row.Currency, &row.CostCurrency, &row.Campaign)
		readList(r, &row.Values, func(value *int64) { readInt(r, value) })
		rows = append(rows, row)
	}
	return rows, r.err
}
