package importer

import (
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Number takes a whole number from least to most. It leaves any other value out, and returns otherwise.
// As in C, a leading 0x means hexadecimal and a leading 0 octal.
func (l *Line) Number(least, most, otherwise int) int {
	if l == nil {
		return otherwise
	}
	n, err := strconv.ParseInt(strings.TrimSpace(l.Take()), 0, 64)
	if err != nil || n < int64(least) || n > int64(most) {
		l.LeaveOut("it must be a whole number from %d to %d", least, most)
		return otherwise
	}
	return int(n)
}

// Octet is Number for a field of one octet.
func (l *Line) Octet(otherwise int) int { return l.Number(0, 255, otherwise) }

// Seconds takes a time, and returns it as our file writes one.
func (l *Line) Seconds() string {
	if l == nil {
		return ""
	}
	const week = 7 * 24 * time.Hour
	d, err := time.ParseDuration(strings.TrimSpace(l.Take()) + "s")
	if err != nil || d < time.Millisecond || d > week {
		l.LeaveOut("it must be a number of seconds above 0, and at most a week")
		return ""
	}
	if d%time.Second != 0 {
		return strconv.FormatInt(d.Milliseconds(), 10) + "ms"
	}
	return strconv.Itoa(int(d.Seconds())) + "s"
}

// Rate takes a number of messages a second. 0 is no limit.
func (l *Line) Rate() float64 {
	var rate model.Rate
	if l != nil {
		if err := rate.UnmarshalText([]byte(strings.TrimSpace(l.Take()))); err != nil {
			l.LeaveOut("%v", err)
		}
	}
	return float64(rate)
}

// Port takes a TCP port, and returns 0 for none.
func (l *Line) Port() int { return l.Number(0, 65535, 0) }

// Address joins a host and a port.
func Address(host string, port int) string {
	return net.JoinHostPort(strings.Trim(host, "[] \t"), strconv.Itoa(port))
}

// TLS takes a link's wish for it.
func (l *Line) TLS(wanted bool) bool {
	if wanted {
		l.Note("the carrier's certificate is now checked; name its authority under tls.ca if that is not a public one")
	}
	return wanted
}
