package reports

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"
	"strings"
)

// segment is some rows in their stored form, column by column, so that a report decodes only what it needs.
// The function report_rows of PostgreSQL reads the same form. It is a series of lists:
//
//   - for each column from Tenant to when, its different words as a list of bytes, with wordSeparator
//     between them, and then each row's position among those words;
//   - for each measure, each row's sum;
//   - where each row's delays end, then the delays' buckets, then their counts.
//
// A CRC-32 of them ends it.
//
// A list is a byte for its widths, then its length, its least value and each value less that, all little-endian.
// The widths are in bytes: the length's in the top 2 bits, the least value's in the next 3, and the other
// values' in the low 3, each as its position in widths. Only the least value has a sign.
type segment struct {
	data  []byte
	rows  int
	words [columns][]string
	codes [columns]list
	sums  [measures]list

	delayEnds, delayBuckets, delayCounts list
}

// wordSeparator is in no word, as names and labels hold no control characters.
const wordSeparator = "\x1f"

var (
	widths       = [8]int{0, 1, 2, 4, 8}
	littleEndian = binary.LittleEndian

	errChecksum = errors.New("its checksum is wrong")
)

type list struct {
	length, width int
	least         int64
	data          []byte
}

func widthCode(bitCount int) int {
	return slices.IndexFunc(widths[:], func(width int) bool { return 8*width >= bitCount })
}

func appendNumber(dst []byte, n uint64, width int) []byte {
	return littleEndian.AppendUint64(dst, n)[:len(dst)+width]
}

func readNumber(src []byte) uint64 {
	var whole [8]byte
	copy(whole[:], src)
	return littleEndian.Uint64(whole[:])
}

func appendHead(dst []byte, length int, least int64, valueCode int) []byte {
	lengthCode, leastCode := widthCode(bits.Len(uint(length))), 0
	if least != 0 {
		leastCode = widthCode(1 + bits.Len64(uint64(max(least, ^least))))
	}
	dst = appendNumber(append(dst, byte(lengthCode<<6|leastCode<<3|valueCode)), uint64(length), widths[lengthCode])
	return appendNumber(dst, uint64(least), widths[leastCode])
}

func appendList(dst []byte, values []int64) []byte {
	if len(values) == 0 {
		return appendHead(dst, 0, 0, 0)
	}
	least, greatest := values[0], values[0]
	for _, value := range values {
		least, greatest = min(least, value), max(greatest, value)
	}
	code := widthCode(bits.Len64(uint64(greatest - least)))
	dst = appendHead(dst, len(values), least, code)
	width, start := widths[code], len(dst)
	if width == 0 {
		return dst
	}
	// Each value is written in 8 bytes, of which the next overwrites those that are spare.
	dst = slices.Grow(dst, len(values)*width+8)
	room := dst[start:cap(dst)]
	for i, value := range values {
		littleEndian.PutUint64(room[i*width:], uint64(value-least))
	}
	return dst[:start+len(values)*width]
}

func appendWords(dst []byte, words []string) []byte {
	joined := strings.Join(words, wordSeparator)
	return append(appendHead(dst, len(joined), 0, widthCode(8)), joined...)
}

// listReader is the lists that have yet to be read.
type listReader []byte

func (r *listReader) take(n int) (taken []byte) {
	taken, *r = (*r)[:n], (*r)[n:]
	return taken
}

func (r *listReader) next() (l list) {
	head := r.take(1)[0]
	l.length, l.width = int(readNumber(r.take(widths[head>>6]))), widths[head&7]
	unused := 64 - 8*widths[head>>3&7]
	l.least = int64(readNumber(r.take(widths[head>>3&7]))<<unused) >> unused
	l.data = r.take(l.length * l.width)
	return l
}

func appendChecksum(data []byte) []byte {
	return littleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// parseSegment keeps a reference to data.
func parseSegment(data []byte) (*segment, error) {
	end := len(data) - crc32.Size
	if end <= 0 || crc32.ChecksumIEEE(data[:end]) != littleEndian.Uint32(data[end:]) {
		return nil, errChecksum
	}
	s, r := &segment{data: data}, listReader(data)
	for d := range columns {
		s.words[d] = strings.Split(string(r.next().data), wordSeparator)
		s.codes[d] = r.next()
	}
	for measure := range measures {
		s.sums[measure] = r.next()
	}
	s.delayEnds, s.delayBuckets, s.delayCounts = r.next(), r.next(), r.next()
	s.rows = s.delayEnds.length
	return s, nil
}

func (l *list) isZero() bool { return l.width == 0 && l.least == 0 }

func (l *list) at(i int) int64 {
	switch l.width {
	case 0:
		return l.least
	case 1:
		return l.least + int64(l.data[i])
	case 2:
		return l.least + int64(littleEndian.Uint16(l.data[2*i:]))
	case 4:
		return l.least + int64(littleEndian.Uint32(l.data[4*i:]))
	}
	return l.least + int64(littleEndian.Uint64(l.data[8*i:]))
}

// values decodes the whole list into a buffer.
func (l *list) values(buffer []int64) []int64 {
	all := resized(buffer, l.length)
	switch least, data := l.least, l.data; l.width {
	case 0:
		for i := range all {
			all[i] = least
		}
	case 1:
		for i := range all {
			all[i] = least + int64(data[i])
		}
	case 2:
		for i := range all {
			all[i] = least + int64(littleEndian.Uint16(data[2*i:]))
		}
	case 4:
		for i := range all {
			all[i] = least + int64(littleEndian.Uint32(data[4*i:]))
		}
	default:
		for i := range all {
			all[i] = least + int64(littleEndian.Uint64(data[8*i:]))
		}
	}
	return all
}
