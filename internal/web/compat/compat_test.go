package compat_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyGetAndPostOfOurPathsAreServed(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		assert.Equal(t, "200 Jasmin/PONG", w.get("/ping"))
		assert.Equal(t, "not served", w.get("/other"))
		assert.Equal(t, "not served", w.request("HEAD", "/send?content=hi&"+valid, ""))
		assert.Empty(t, w.sent())
	})
}

func TestWhoMaySend(t *testing.T) {
	for _, c := range []struct {
		tenant, credentials string
		allowed             bool
	}{
		{"", login, true},
		{"previous_password: old", "user=shop&pass=old", true},
		{"allow: [127.0.0.0/8]", login, true},
		{"allow: [127.0.0.2/32]", login, false},
		{"suspended: true", login, false},
		{"", "username=shop&password=", false},
		{"", "username=shop&password=wrong&pass=secret", false},
		{"", "username=other&password=secret", false},
	} {
		run(t, c.tenant, func(t *testing.T, w *world) {
			want := map[bool]string{true: accepted, false: "403 Authorization failed for sendsms"}[c.allowed]
			assert.Equal(t, want, w.get(sendsms+"to=8613800138000&"+c.credentials), c)
		})
	}
}

func TestNothingIsAcknowledgedUnlessItIsStored(t *testing.T) {
	run(t, "", func(t *testing.T, w *world) {
		w.Faults.Fail(errors.New("the disk is full"))
		assert.Equal(t, "503 Temporal failure, try again later.", w.get(sendsms+valid))
		assert.Contains(t, w.get("/send?content=hi&"+valid), `500 Error "Cannot send submit_sm`)
		w.Faults.Fail(nil)
		assert.Empty(t, w.sent())
	})
}
