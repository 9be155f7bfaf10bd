package model

import (
	"fmt"
	"net/netip"
	"time"
	_ "time/tzdata" // for hosts and images without a zone database

	"github.com/dustin/go-humanize"
)

// UnmarshalText reads an address or a CIDR range.
func (n *Network) UnmarshalText(text []byte) error {
	if addr, err := netip.ParseAddr(string(text)); err == nil {
		addr = addr.Unmap()
		n.Prefix = netip.PrefixFrom(addr, addr.BitLen())
		return nil
	}
	prefix, err := netip.ParsePrefix(string(text))
	if err != nil {
		return fmt.Errorf("%q is not an IP address or range; write it like 192.0.2.7 or 10.0.0.0/8", text)
	}
	n.Prefix = prefix.Masked()
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s)) }

// UnmarshalText reads a number of bytes with an optional unit.
func (s *Size) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a size; write it like 512MB or 2GiB", text)
	}
	*s = Size(size)
	return nil
}

// UnmarshalText reads a zone's name. Local is refused, because nodes may differ in it.
func (z *Zone) UnmarshalText(name []byte) error {
	location, err := time.LoadLocation(string(name))
	if err != nil || len(name) == 0 || location == time.Local {
		return fmt.Errorf("%q is not a time zone; write it like Asia/Shanghai, Europe/London or UTC", name)
	}
	z.Location = location
	return nil
}

func (c Clock) String() string { return fmt.Sprintf("%02d:%02d", c/60, c%60) }

// UnmarshalText reads hours and minutes. 24:00 is midnight.
func (c *Clock) UnmarshalText(text []byte) error {
	if string(text) == "24:00" {
		*c = 0
		return nil
	}
	moment, err := time.Parse("15:04", string(text))
	if err != nil {
		return fmt.Errorf("%q is not a time of day; write it like 08:00 or 21:30", text)
	}
	*c = clockOf(moment)
	return nil
}

func clockOf(moment time.Time) Clock {
	hour, minute, _ := moment.Clock()
	return Clock(hour*60 + minute)
}
