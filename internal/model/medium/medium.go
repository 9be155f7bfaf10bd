// Package medium names the ways to reach a person, and what is said in each.
package medium

import (
	"fmt"
	"slices"
	"strings"
)

// Medium is a way to reach a person. The values are stored.
type Medium uint8

// The media. Rich is 5G, RCS, video and AIM messages, which go by a supplier's registered template.
const (
	SMS Medium = iota
	Email
	Voice
	WeChat
	Push
	Inbox
	Rich
	Count = iota
)

var names = [Count]string{"sms", "email", "voice", "wechat", "push", "inbox", "rich"}

// All lists the media.
func All() []Medium { return []Medium{SMS, Email, Voice, WeChat, Push, Inbox, Rich} }

func (m Medium) String() string { return names[m] }

// MarshalText writes the name.
func (m Medium) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a name.
func (m *Medium) UnmarshalText(name []byte) error {
	i := slices.Index(names[:], string(name))
	if i < 0 {
		return fmt.Errorf("%q is not a medium; use one of %s", name, strings.Join(names[:], ", "))
	}
	*m = Medium(i)
	return nil
}

// UsesPhone reports whether the medium's addresses are phone numbers.
func (m Medium) UsesPhone() bool { return m == SMS || m == Voice || m == Rich }
