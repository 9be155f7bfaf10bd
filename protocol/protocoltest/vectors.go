// Package protocoltest holds the checks that the tests of every codec share.
package protocoltest

import (
	"encoding/hex"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Vector is one PDU written by another implementation, with its fields.
type Vector struct {
	Name   string
	Frame  []byte
	Fields json.RawMessage
}

// Vectors reads a file of vectors, such as "smpp.jsonl", or skips the test.
func Vectors(t testing.TB, file string) []Vector {
	t.Helper()
	var vectors []Vector
	for _, line := range testenv.Vectors(t, file) {
		var record struct {
			Name, Hex string
			Fields    json.RawMessage
		}
		require.NoError(t, json.Unmarshal(line, &record))
		frame, err := hex.DecodeString(record.Hex)
		require.NoError(t, err)
		vectors = append(vectors, Vector{record.Name, frame, record.Fields})
	}
	return vectors
}

// Frame returns the PDU of the vector with a name.
func Frame(t testing.TB, file, name string) []byte {
	t.Helper()
	for _, vector := range Vectors(t, file) {
		if vector.Name == name {
			return vector.Frame
		}
	}
	t.Fatalf("%s has no vector %q", file, name)
	return nil
}

// CheckDescribe asserts that a dialect frames every vector in a file and
// describes it with exactly the vector's fields.
func CheckDescribe(t *testing.T, dialect protocol.Dialect, file string) {
	t.Helper()
	for _, vector := range Vectors(t, file) {
		t.Run(vector.Name, func(t *testing.T) {
			length, err := dialect.FrameLength(vector.Frame)
			require.NoError(t, err)
			require.Equal(t, len(vector.Frame), length)
			fields, err := dialect.Describe(vector.Frame)
			require.NoError(t, err)
			require.JSONEq(t, string(vector.Fields), string(fields.JSON()))
		})
	}
}
