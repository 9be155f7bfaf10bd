package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseCodingByte(t *testing.T) {
	for b, want := range map[uint8]Segment{
		0x00: {Coding: GSM},
		0x08: {Coding: UCS2},
		0x10: {Coding: GSM, Marks: Marks{Class: Flash}},
		0x18: {Coding: UCS2, Marks: Marks{Class: Flash}},
		0x20: {Coding: Binary, Marks: Marks{Scheme: 0x20}},
		0xD8: {Coding: GSM, Marks: Marks{Scheme: 0xD8}},
		0xE8: {Coding: UCS2, Marks: Marks{Scheme: 0xE8}},
		0xF6: {Coding: Binary, Marks: Marks{Class: Class2}},
	} {
		var got Segment
		got.Coding, got.Marks = ParseCodingByte(b)
		assert.Equal(t, want, got, "%#x", b)
	}
}

func TestEveryCodingByteKeepsItsMeaning(t *testing.T) {
	for b := range 256 {
		coding, marks := ParseCodingByte(uint8(b))
		again, ok := CodingByte(coding, marks)
		assert.True(t, ok)
		codingAgain, marksAgain := ParseCodingByte(again)
		assert.Equal(t, Segment{Coding: coding, Marks: marks}, Segment{Coding: codingAgain, Marks: marksAgain}, "%#x", b)
	}
}

func TestSchemeFollowsTextIntoUCS2(t *testing.T) {
	for scheme, want := range map[uint8]uint8{0xD8: 0xE8, 0xC1: 0xE1, 0x40: 0x48, 0xF1: 0x19} {
		got, _ := CodingByte(UCS2, Marks{Scheme: scheme})
		assert.Equal(t, want, got)
	}
}
