package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/testkit"
)

// setting is some YAML, and the section of a setup that it belongs in.
type setting struct {
	yaml    string
	section func(*setup) *string
}

func atTop(yaml string) setting {
	return setting{yaml + "\n", func(s *setup) *string { return &s.top }}
}
func onShop(yaml string) setting {
	return setting{yaml + ", ", func(s *setup) *string { return &s.shop }}
}
func onChannel(yaml string) setting {
	return setting{yaml + ", ", func(s *setup) *string { return &s.channel }}
}
func onAccount(yaml string) setting {
	return setting{yaml + ", ", func(s *setup) *string { return &s.account }}
}
func onListener(yaml string) setting {
	return setting{yaml + ", ", func(s *setup) *string { return &s.listener }}
}

// compareWorlds observes a world with a setting and one without it. Only the first may
// pass, so a row cannot pass on a default.
func compareWorlds[T any](t *testing.T, without setup, s setting, observe func(*world) T, wanted string, passes func(T) bool) {
	t.Helper()
	t.Run(strings.TrimRight(without.out+" "+s.yaml, ", \n"), func(t *testing.T) {
		t.Parallel()
		with := without
		*s.section(&with) = s.yaml + *s.section(&with)
		inWorld(t, with, func(t *testing.T, w *world) {
			got := observe(w)
			assert.True(t, passes(got), "wanted %s, got %v", wanted, got)
		})
		inWorld(t, without, func(t *testing.T, w *world) {
			got := observe(w)
			assert.False(t, passes(got), "got %v without the setting too", got)
		})
	})
}

// gives tests that a setting makes an observation equal to want.
func gives[T comparable](t *testing.T, without setup, s setting, observe func(*world) T, want T) {
	t.Helper()
	compareWorlds(t, without, s, observe, fmt.Sprint(want), func(got T) bool { return got == want })
}

// givesBetween tests that a setting brings an observation within bounds.
func givesBetween[T int | time.Duration](t *testing.T, without setup, s setting, observe func(*world) T, least, most T) {
	t.Helper()
	compareWorlds(t, without, s, observe, fmt.Sprint(least, " to ", most), func(got T) bool { return least <= got && got <= most })
}

// givesText tests that a setting puts some text into an observation.
func givesText(t *testing.T, without setup, s setting, observe func(*world) string, want string) {
	t.Helper()
	compareWorlds(t, without, s, observe, want, func(got string) bool { return strings.Contains(got, want) })
}

// timeUntil returns how long something takes to become true, to about 1%. It gives up after ten minutes.
func timeUntil(done func() bool) time.Duration {
	start := time.Now()
	for !done() && time.Since(start) < 10*time.Minute {
		testkit.Advance(max(10*time.Millisecond, time.Since(start)/100))
	}
	return time.Since(start)
}

// answerTo observes the answer to a message of the shop's with some JSON fields.
func answerTo(fields string) func(*world) string {
	return func(w *world) string {
		answer := w.API(shop.key, http.MethodPost, "/v1/messages", `{"to": "`+phone+`", `+fields+`}`)
		return fmt.Sprintf("%d %s", answer.Status, answer.Body)
	}
}

var answerToHello = answerTo(`"text": "hello"`)

// submitsAfter observes how many submits the first carrier has after a draft has had some time.
func submitsAfter(d draft, wait time.Duration, outcome testkit.Outcome) func(*world) int {
	return func(w *world) int {
		w.smsc.OnSubmit(always(outcome))
		w.sendAs(shop, d)
		testkit.Advance(wait)
		return len(w.smsc.Submits())
	}
}
