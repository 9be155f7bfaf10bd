package admin_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAPurgeThatFailsIsATroubleUntilOneSucceeds(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.send("shop", draft{To: phone, Text: "hello"})
		w.Faults.FailPurges(errors.New("no room for a copy"))
		w.do("POST /admin/erase", `{"address": "`+phone+`"}`)
		assert.Empty(t, w.troubles())
		testkit.Advance(13 * time.Minute)
		assert.Equal(t, []string{"purge_failing solo"}, w.troubles())
		w.Faults.FailPurges(nil)
		testkit.Advance(12 * time.Minute)
		assert.Empty(t, w.troubles())
	})
}
