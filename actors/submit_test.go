package actors

import (
	"cmp"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestOneBadRecipientRefusesOnlyWhatTheProtocolMust(t *testing.T) {
	for name, delivered := range map[string]int{"smpp": 2, "cmpp3": 0} {
		run(t, setup{in: name}, func(w *world) {
			tenant := w.tenant()
			m := w.compose(tenant, "to three")
			m.To = []protocol.Address{[]byte("12"), []byte(phone), []byte("8613800138001")}
			answer, err := tenant.Submit(m)
			require.NoError(w, err)
			require.Equal(w, delivered == 0, answer.Status != 0)
			require.Len(w, answer.Refused, delivered/2)
			testkit.Advance(time.Second)
			require.Len(w, tenant.Receipts(), delivered)
		})
	}
}

func TestEachRecipientGetsAReceiptUnderTheIDThatItsProtocolGives(t *testing.T) {
	for name, distinct := range map[string]int{"smpp": 1, "cmpp3": 3, "sgip": 1} {
		run(t, setup{in: name}, func(w *world) {
			tenant := w.tenant()
			m := w.compose(tenant, "to three")
			m.To = []protocol.Address{[]byte(phone), []byte("8613800138001"), []byte("8613800138002")}
			answer, err := tenant.Submit(m)
			require.NoError(w, err)
			ids, phones := map[string]bool{}, map[string]bool{}
			for _, receipt := range tenant.ExpectReceipts(w.T, 3) {
				ids[receipt.ID], phones[receipt.To] = true, true
			}
			require.Contains(w, ids, answer.ID)
			require.Len(w, ids, distinct)
			require.Len(w, phones, 3)
		})
	}
}

func TestT3ATenantMayBurstAndRealExcessIsThrottled(t *testing.T) {
	run(t, setup{tenant: "rate: 100"}, func(w *world) {
		tenant := w.tenant()
		w.stream(tenant, 300)
		answers := tenant.Answers()
		slices.SortFunc(answers, func(a, b testkit.Answer) int { return cmp.Compare(a.Status, b.Status) })
		require.Zero(w, answers[1].Status)
		require.EqualValues(w, 0x58, answers[150].Status)
	})
}

func TestQ4WhatCannotBeStoredIsRefusedRetryably(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.rig.Faults.Fail(errors.New("the disk is full"))
		answer, err := tenant.Submit(w.compose(tenant, "not stored"))
		require.NoError(w, err)
		require.Contains(w, []uint32{0x08, 0x14}, answer.Status)
		w.rig.Faults.Fail(nil)
		testkit.Advance(5 * time.Second)
		w.submit(tenant, "stored")
		w.expectDelivered(tenant, 1)
	})
}

func TestASessionKeepsReadingWhileTheStoreIsStuck(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant, err := w.connect(func(c *testkit.TenantConfig) { c.Window = 2 * maxOwedToTenant })
		require.NoError(w, err)
		stuck := make(chan struct{})
		w.rig.Faults.OnCommit(func(*store.Batch) (bool, error) { <-stuck; return true, nil })
		w.stream(tenant, maxOwedToTenant+10)
		require.Equal(w, testkit.TenantCounts{Submits: maxOwedToTenant + 10, Refused: 10}, tenant.Counts())
		_, err = tenant.Request(&protocol.PDU{Kind: protocol.Probe})
		require.NoError(w, err)
		close(stuck)
		require.NoError(w, tenant.Drain(w.Context()))
		require.EqualValues(w, maxOwedToTenant, tenant.Counts().Accepted)
	})
}

func TestAMalformedOrUnknownRequestIsRefusedAndTheLinkStays(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		require.NoError(w, w.Trace("in", "shop", time.Minute))
		require.NoError(w, tenant.SendRaw(append(rawSMPP(0x04, 0, 900, "cut"), rawSMPP(0x777, 0, 901, "")...)))
		synctest.Wait()
		lines, _ := w.TraceLines("in", "shop", 0)
		require.Len(w, lines, 4)
		require.NotZero(w, lines[1].Status)
		require.EqualValues(w, 0x03, lines[3].Status)
		w.submit(tenant, "still here")
	})
}
