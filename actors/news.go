package actors

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"
	"unicode"

	"github.com/shortwire-sms/shortwire/actors/trace"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// A supplier's words are stored and shown, so they are cut to these lengths, in bytes.
const (
	longestID   = 256
	longestCode = 96
	mostIDs     = text.MaxParts
	// pollRecheck is how soon an account that is not polled is asked again, as a reload may change that.
	pollRecheck = 5 * time.Second
)

var (
	// ErrNoCallbacks means that an account's supplier makes none.
	ErrNoCallbacks = errors.New("the account takes no callbacks")
	// ErrNotStored means that a callback was good, and is to be made again.
	ErrNotStored = errors.New("the callback could not be stored")
)

// Callback verifies and stores a call from the supplier of an account, on whichever node it comes.
func (g *Gateway) Callback(accountID string, call *supplier.Callback) (response supplier.Response, err error) {
	a := g.slots.owner(carrierSlots(accountID))
	if a == nil || a.settings.Load().supply == nil {
		return response, ErrNotStored
	}
	s, err := a.side.(*carrierAccount).supplier.get(a.settings.Load().supply, g.env.Network)
	if err != nil {
		return response, fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	reader, reads := s.(supplier.CallbackReader)
	if !reads {
		return response, ErrNoCallbacks
	}
	news, response, err := reader.ReadCallback(call)
	if err != nil {
		a.meters.Load().refused.Inc()
		a.noisy.Warn().Err(err).Msg("a callback was refused")
		return response, err
	}
	return response, g.StoreNews(accountID, news)
}

// StoreNews returns once what the supplier of an account has told is synced.
func (g *Gateway) StoreNews(accountID string, news supplier.News) error {
	if news.Empty() {
		return nil
	}
	var work committer.Work
	now := time.Now()
	addNews(&work, accountID, &news, now)
	if err := g.env.Committer.Do(&work); err != nil {
		return fmt.Errorf("%w: %w", ErrNotStored, err)
	}
	if a := g.slots.owner(carrierSlots(accountID)); a != nil {
		a.meters.Load().accepted.Add(len(work.Receipts) + len(work.Replies))
		for i := range news.Receipts {
			a.addTrace(now, a.record, func() trace.Line { return trace.DescribeReceipt(&news.Receipts[i]) })
		}
		for i := range news.Replies {
			a.addTrace(now, a.record, func() trace.Line { return trace.DescribeReply(&news.Replies[i]) })
		}
	}
	return nil
}

func addNews(work *committer.Work, account string, news *supplier.News, now time.Time) {
	for _, r := range news.Receipts {
		work.Receipts = append(work.Receipts, message.Receipt{
			// Progress often comes after the final receipt, and then nothing awaits it.
			Account: account, CarrierID: plain(r.ID, longestID), Queried: !r.State.Final() || r.Optional,
			Report: message.Report{
				State: r.State, Word: plain(r.Word, longestCode), Error: plain(r.Error, longestCode),
				At: message.At(sooner(r.At, now)), Read: r.Read, Reason: r.Reason,
			},
		})
	}
	for _, r := range news.Replies {
		work.Replies = append(work.Replies, committer.Reply{
			Account: account, ID: plain(r.ID, longestID), From: plain(r.From, longestCode), To: plain(r.To, longestCode), Segment: segmentOf(&r),
		})
	}
}

func segmentOf(r *supplier.Reply) text.Segment {
	content := text.Content{Body: r.Text, Binary: r.Binary}
	if !r.Binary {
		content.Body = strings.ToValidUTF8(r.Text, "\uFFFD")
	}
	segment, err := text.Whole(content)
	if err != nil { // Only a text that no SMS could hold fails, and then its bytes are kept.
		segment = text.Segment{Coding: text.Binary, Body: []byte(content.Body)}
	}
	if r.Total > 1 {
		segment.Concat = text.NewConcat(r.Ref, r.Total, r.Index)
	}
	return segment
}

// plain returns at most limit bytes of a supplier's word, as printable text.
func plain(word string, limit int) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(word[:min(len(word), limit)], ""))
}

// poll fetches the account's news until the worker ends. It runs outside the actor.
func (w *worker) poll() {
	for wait := time.Duration(0); pause.For(w.ctx, wait) == nil; {
		with := w.account.settings.Load()
		if with.supply == nil {
			return
		}
		var news supplier.News
		wait = pollRecheck
		// Some suppliers give each item once, so a drain lets a poll finish.
		err := w.call(context.WithoutCancel(w.ctx), with, with.session.ResponseTimeout, func(ctx context.Context, s supplier.Supplier) (err error) {
			if poller, polls := s.(supplier.Poller); polls && poller.PollEvery() > 0 {
				wait = poller.PollEvery()
				news, err = poller.Poll(ctx)
			}
			return err
		})
		if err != nil {
			w.account.noisy.Warn().Err(err).Msg("a poll failed")
		} else if !news.Empty() {
			wait = min(wait, shortestPollGap)
		}
		for err = w.account.gateway.StoreNews(with.key.id, news); err != nil && !errors.Is(err, committer.ErrStopped); {
			time.Sleep(recheckEvery)
			err = w.account.gateway.StoreNews(with.key.id, news)
		}
	}
}

// shortestPollGap keeps a supplier that repeats its news from being asked without a pause.
const shortestPollGap = 100 * time.Millisecond

// serveSupplier has an account's supplier take news on its own port, until that is closed.
func (g *Gateway) serveSupplier(listener net.Listener, from *supply) {
	s, err := from.open(g.env.Network)
	if err != nil {
		g.env.Log.Error().Err(err).Stringer("listen", listener.Addr()).Msg("a supplier's port is not served")
		return
	}
	defer s.Close()
	s.(supplier.Server).Serve(listener, func(news supplier.News) error { return g.StoreNews(from.account.ID, news) })
}
