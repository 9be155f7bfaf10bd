package protocoltest

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

const capturePort = 2775

// Dissection is what tshark made of one frame.
type Dissection struct {
	// Fault is empty when the dissector read the frame without complaint.
	Fault string
	// Values has the fields asked for, in order. Repeats are joined by commas.
	Values []string
}

// Tshark asserts that a Wireshark dissector, such as "smpp" or "cmpp", reads
// every frame with no malformed field. It returns each frame's values of fields.
func Tshark(t testing.TB, dissector string, frames [][]byte, fields ...string) [][]string {
	t.Helper()
	var values [][]string
	for i, dissection := range Dissect(t, dissector, frames, fields...) {
		require.Empty(t, dissection.Fault, "frame %d: %x", i, frames[i])
		values = append(values, dissection.Values)
	}
	return values
}

// Dissect gives frames to tshark as a capture file; nothing goes on a network.
func Dissect(t testing.TB, dissector string, frames [][]byte, fields ...string) []Dissection {
	t.Helper()
	path := filepath.Join(t.TempDir(), "frames.pcap")
	require.NoError(t, os.WriteFile(path, capture(frames), 0o600))
	args := []string{"-n", "-r", path, "-d", fmt.Sprintf("tcp.port==%d,%s", capturePort, dissector), "-T", "fields"}
	for _, field := range append([]string{"frame.protocols", "_ws.malformed"}, fields...) {
		args = append(args, "-e", field)
	}
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), testenv.Program(t, "tshark"), args...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, stderr.String())

	var dissections []Dissection
	for line := range strings.Lines(string(output)) {
		columns := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		dissection := Dissection{Fault: columns[1], Values: columns[2:]}
		if !strings.Contains(columns[0], ":"+dissector) {
			dissection.Fault = "read as " + columns[0]
		}
		dissections = append(dissections, dissection)
	}
	require.Len(t, dissections, len(frames))
	return dissections
}

// capture is a pcap file of raw IPv4. Each frame has a TCP connection of its
// own, so that a bad one cannot spoil the next.
func capture(frames [][]byte) []byte {
	const magic, version, snapLen, rawIP, headersLen = 0xA1B2C3D4, 2<<16 | 4, 1 << 18, 101, 40
	file := appendWords(nil, magic, version, 0, 0, snapLen, rawIP)
	for i, frame := range frames {
		const ipv4, ttlAndTCP, from, to, pushAck = 0x4500 << 16, 0x4006 << 16, 0x7F000001, 0x7F000002, 0x5018FFFF
		size, ports := uint32(headersLen+len(frame)), uint32(49152+i)<<16|capturePort
		file = appendWords(file, uint32(i), 0, size, size)
		file = appendWords(file, ipv4|size, 0, ttlAndTCP, from, to)
		file = appendWords(file, ports, 1, 1, pushAck, 0)
		file = append(file, frame...)
	}
	return file
}

func appendWords(dst []byte, words ...uint32) []byte {
	for _, word := range words {
		dst = binary.BigEndian.AppendUint32(dst, word)
	}
	return dst
}
