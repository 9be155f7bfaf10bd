package pebblefiles

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"regexp"
	"slices"
	"strconv"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/blob"
	"github.com/cockroachdb/pebble/v2/sstable/block"
	"github.com/cockroachdb/pebble/v2/sstable/colblk"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// CheckData reads a data file whole, and returns its size. Damage gives a Fault.
func (f Folder) CheckData(name string) (size int64, _ error) {
	file, err := f.describe(name, true)
	return file.Size, err
}

func checkBlocks(name string, data []byte) error {
	err := readBlocks(name, data)
	if err == nil {
		return nil
	}
	if bad, found := badBlock(err); found {
		return Fault{name, fmt.Sprintf("has a damaged block at byte %d", bad.Offset)}
	}
	return Fault{name, "has a damaged end"}
}

// readBlocks works on memory, so that no failure of the disk can be taken for damage.
func readBlocks(name string, data []byte) error {
	if IsBlob(name) {
		return readBlobBlocks(data)
	}
	table, err := OpenTable(data)
	if err != nil {
		return err
	}
	return errors.Join(table.ValidateBlockChecksums(), table.Close())
}

func inMemory(data []byte) objstorage.Readable {
	readable, _ := sstable.NewSimpleReadable(vfs.NewMemFile(data)) // Only a disk can fail to give a size.
	return readable
}

// OpenTable reads a table that is in memory.
func OpenTable(data []byte) (*sstable.Reader, error) {
	return sstable.NewReader(context.Background(), inMemory(data), defaults().MakeReaderOptions())
}

func readBlobBlocks(data []byte) error {
	handles, err := BlobBlocks(data)
	for i := 0; i < len(handles) && err == nil; i++ {
		err = checkBlock(data, handles[i])
	}
	return err
}

// BlobBlocks returns the places of the blocks of values in a blob file that is in memory.
func BlobBlocks(data []byte) (handles []block.Handle, _ error) {
	// The index has a count of its own before the columns, the second of which has each block's offset and then the end.
	const indexHeader, offsetsColumn = 4, 1
	ctx := context.Background()
	file, err := blob.NewFileReader(ctx, inMemory(data), blob.FileReaderOptions{})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	index, err := file.ReadIndexBlock(ctx, block.NoReadEnv, nil)
	if err != nil {
		return nil, err
	}
	defer index.Release()
	columns := colblk.DecodeBlock(index.BlockData(), indexHeader)
	offsets := colblk.DecodeColumn(&columns, offsetsColumn, columns.Rows()+1, colblk.DataTypeUint, colblk.DecodeUnsafeUints)
	for i := range columns.Rows() {
		handles = append(handles, block.Handle{Offset: offsets.At(i), Length: offsets.At(i+1) - offsets.At(i) - block.TrailerLen})
	}
	return handles, nil
}

func checkBlock(data []byte, h block.Handle) error {
	return block.ValidateChecksum(block.ChecksumTypeCRC32c, data[h.Offset:], h)
}

// OpenBlob opens a blob file, and gives a Fault if it is missing or its footer is damaged.
// Pebble 2.1 panics when it finds either for itself.
func OpenBlob(fs vfs.FS, path string, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := fs.Open(path, options...)
	if isAbsent(err) {
		return nil, Fault{fs.PathBase(path), missing}
	}
	if err != nil {
		return nil, err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err == nil {
		_, err = blob.NewFileReader(context.Background(), readable, blob.FileReaderOptions{})
	}
	if pebble.IsCorruptionError(err) {
		err = Fault{fs.PathBase(path), "has a damaged end"}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// IsDamage tells the failures that come from what a data file holds.
func IsDamage(err error) bool {
	if err == nil {
		return false
	}
	fault, faulty := errors.AsType[Fault](err)
	return faulty && IsData(fault.File) || pebble.IsCorruptionError(err) || errors.Is(err, io.EOF)
}

// Pebble tells of a bad block's place, and of a blob file's number, only in words.
var (
	blockInError = regexp.MustCompile(`block (\d+)/(\d+): `)
	fileInError  = regexp.MustCompile(`\b\d{6,}\b`)
)

func badBlock(err error) (h block.Handle, found bool) {
	match := blockInError.FindStringSubmatch(err.Error())
	if match == nil {
		return h, false
	}
	h.Offset, _ = strconv.ParseUint(match[1], 10, 64) // Both are digits.
	h.Length, _ = strconv.ParseUint(match[2], 10, 64)
	return h, true
}

// Suspects returns the files that an error may be about: those that it names, or else all.
func (c Contents) Suspects(err error) (names []string) {
	text := err.Error()
	if info := pebble.ExtractDataCorruptionInfo(err); info != nil {
		text += " " + info.Path
	}
	numbers := fileInError.FindAllString(text, -1)
	for name := range c {
		if numbers == nil || slices.Contains(numbers, fileInError.FindString(name)) {
			names = append(names, name)
		}
	}
	return names
}

// correctBlocks corrects each block in which one bit is wrong, and reports whether that makes the file whole.
func correctBlocks(name string, data []byte) bool {
	for {
		err := readBlocks(name, data)
		if err == nil {
			return true
		}
		bad, found := badBlock(err)
		if !found {
			return false
		}
		// A block's last byte names its compression. Pebble rotates the checksum that follows, and adds a constant.
		const rotation, mask = 15, 0xa282ead8
		end := bad.Offset + bad.Length + 1
		covered, stored := data[bad.Offset:end], binary.LittleEndian.Uint32(data[end:])
		if actual := bits.RotateLeft32(checksum(covered), -rotation) + mask; bits.OnesCount32(actual^stored) == 1 {
			binary.LittleEndian.PutUint32(data[end:], actual)
		} else if !correctBit(covered, bits.RotateLeft32(stored-mask, rotation)) {
			return false
		}
	}
}

// correctBit flips the one bit that gives data the checksum it should have, if there is such a bit.
// A CRC is linear, so each bit changes it by an amount that depends only on its distance from the end.
func correctBit(data []byte, want uint32) bool {
	difference, change := checksum(data)^want, uint32(1)
	for bit := 8*len(data) - 1; bit >= 0; bit-- {
		if change = change>>1 ^ crc32.Castagnoli*(change&1); change == difference {
			data[bit/8] ^= 1 << (bit % 8)
			return true
		}
	}
	return false
}
