package uploads

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
)

const (
	// MaxFile is the largest file, in bytes.
	MaxFile = 64 << 20
	// A file is stored in pieces of PieceSize, so that no write keeps messages waiting. Each must arrive within PieceTimeout.
	PieceSize    = 256 << 10
	PieceTimeout = time.Minute

	// These are for each tenant.
	maxUploads   = 50
	maxBytes     = 256 << 20
	maxReceiving = 4

	idLength = 12
	// diskReserves of overload.min_free_disk are left for messages.
	diskReserves = 3
)

var errTooLarge = refuse(http.StatusRequestEntityTooLarge, "file_too_large", "a file may have %d MiB; split it, or save it as xlsx", MaxFile>>20)

// Receive stores a file. Its size is negative when it is not known. An error of body is returned as it is.
func (s *Service) Receive(ctx context.Context, tenant, name string, size int64, body io.Reader) (Upload, error) {
	switch {
	case size > MaxFile:
		return Upload{}, errTooLarge
	case size == 0:
		return Upload{}, errEmpty
	case size < 0:
		size = MaxFile
	}
	if free, known := s.store.Free(); known && free < uint64(size)+diskReserves*uint64(s.config().Overload.MinFreeDisk) {
		return Upload{}, refuse(http.StatusServiceUnavailable, "disk_full", "the gateway is short of disk space; try again later")
	}
	r := &record{Tenant: tenant, Upload: Upload{
		ID: strings.ToLower(rand.Text()[:idLength]), Name: fileName(name), Bytes: size, State: receiving, Created: time.Now().UTC().Truncate(time.Second),
	}}
	if err := s.records.commit(ctx, func(batch *store.Batch) error { return s.records.admit(ctx, r, batch) }); err != nil {
		return Upload{}, err
	}
	stored, err := s.records.fill(ctx, r.ref(), body)
	if err != nil {
		_ = s.Delete(ctx, tenant, r.ID) // Otherwise it soon expires.
		return Upload{}, err
	}
	return s.show(stored), nil
}

var errEmpty = refuse(http.StatusBadRequest, "bad_file", "the body is empty; it must be the bytes of a CSV or xlsx file")

// fileName drops the folders that some browsers give.
func fileName(name string) string {
	return cmp.Or(mailing.CampaignName(strings.TrimSpace(name[strings.LastIndexAny(name, `/\`)+1:])), "upload")
}

// admit adds a new record within its tenant's limits. The oldest that have ended make room for it.
func (rs records) admit(ctx context.Context, added *record, batch *store.Batch) error {
	if err := rs.guard(ctx, added.Tenant, batch); err != nil {
		return err
	}
	all, err := rs.ofTenant(ctx, added.Tenant)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b *record) int { return cmp.Compare(a.Number, b.Number) })
	count, bytes, arriving := len(all)+1, added.size(), 1
	for _, r := range all {
		added.Number, bytes = r.Number+1, bytes+r.size()
	}
	full := func() bool { return count > maxUploads || bytes > maxBytes }
	drop := func(r *record) {
		r.remove(batch)
		count, bytes = count-1, bytes-r.size()
	}
	for _, r := range all {
		if r.expired() {
			drop(r)
		} else if r.State == receiving {
			arriving++
		}
	}
	for _, r := range all {
		if full() && r.State.ended() && !r.expired() {
			drop(r)
		}
	}
	switch {
	case arriving > maxReceiving:
		return refuse(http.StatusTooManyRequests, "too_many_requests", "you may upload %d files at once", maxReceiving)
	case full():
		return refuse(http.StatusConflict, "too_many_uploads", "you may keep %d uploads of %d MiB in all; delete one that you do not need", maxUploads, maxBytes>>20)
	}
	added.put(batch)
	return nil
}

// fill stores the pieces of a file that has been admitted.
func (rs records) fill(ctx context.Context, of ref, body io.Reader) (*record, error) {
	digest, piece, size := sha256.New(), make([]byte, PieceSize), int64(0)
	for number := 0; ; number++ {
		n, err := io.ReadFull(body, piece)
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		switch size += int64(n); {
		case err != nil && !last:
			return nil, err
		case size > MaxFile:
			return nil, errTooLarge
		case size == 0:
			return nil, errEmpty
		}
		digest.Write(piece[:n])
		r, err := rs.change(ctx, of, func(r *record, batch *store.Batch) (err error) {
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: of.dataKey(fileSection, number), Value: piece[:n]}})
			if last {
				r.State, r.Bytes, r.Digest = Uploaded, size, hex.EncodeToString(digest.Sum(nil))
				r.SentBefore, err = rs.sentBefore(ctx, r)
			}
			return err
		})
		if err != nil || last {
			return r, err
		}
	}
}

// sentBefore returns the campaign of the latest other upload that has the same bytes and was sent.
func (rs records) sentBefore(ctx context.Context, r *record) (campaign string, _ error) {
	all, err := rs.ofTenant(ctx, r.Tenant)
	latest := -1
	for _, other := range all {
		if other.Digest == r.Digest && other.Campaign != "" && other.Number > latest {
			campaign, latest = other.Campaign, other.Number
		}
	}
	return campaign, err
}
