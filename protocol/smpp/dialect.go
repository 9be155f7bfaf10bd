// Package smpp speaks SMPP 3.4 as client and as server, and accepts peers that
// speak 3.3 or 5.0.
package smpp

import (
	"encoding/binary"
	"fmt"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Dialect is SMPP.
var Dialect protocol.Dialect = dialect{}

type dialect struct{}

func (dialect) Name() string   { return "smpp" }
func (dialect) Family() string { return protocol.FamilySMPP }

func (dialect) Traits() protocol.Traits {
	return protocol.Traits{
		Probes: true, Queries: true, Replaces: true, PartialSubmit: true, Modes: true, Window: 10,
		MaxName: maxName, MaxPassword: maxPassword, MaxSender: addressSize - 1,
	}
}

func (dialect) NewOptions() protocol.Options { return newOptions() }

func (dialect) NewCodec(role protocol.Role, options protocol.Options, _ *protocol.IDSource) protocol.Codec {
	c := &codec{role: role, version: Version34}
	c.SetOptions(options)
	return c
}

func (dialect) FrameLength(buf []byte) (int, error) {
	if len(buf) < 4 {
		return 0, nil
	}
	length := binary.BigEndian.Uint32(buf)
	if length < headerLen || length > maxFrame {
		return 0, fmt.Errorf("command_length %d is outside %d to %d: %s", length, headerLen, maxFrame, guessPeer(buf[:4]))
	}
	return int(length), nil
}

func guessPeer(start []byte) string {
	switch string(start) {
	case "HTTP", "GET ", "POST", "PUT ", "HEAD", "OPTI", "DELE", "PATC", "CONN", "PRI ":
		return "the peer speaks HTTP; check the port"
	case "PROX", "\r\n\r\n":
		return "the peer sent a PROXY header that this listener does not expect"
	}
	if (start[0] == 0x15 || start[0] == 0x16) && start[1] == 0x03 {
		return "the peer speaks TLS; check the port and the TLS settings"
	}
	return "the peer may speak another protocol; check the port"
}
