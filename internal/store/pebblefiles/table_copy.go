package pebblefiles

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/blob"
	"github.com/cockroachdb/pebble/v2/sstable/block"
	"github.com/cockroachdb/pebble/v2/sstable/block/blockkind"
	"github.com/cockroachdb/pebble/v2/sstable/colblk"
)

// tableCopy copies what can be read of a table. Keys keep their sequence numbers, so the copy can stand in its place.
type tableCopy struct {
	out    sstable.RawWriter
	bounds Span
	// last is the last key that was copied, and lost has the spans that could not be.
	last []byte
	lost []Span
	// references counts the blob files that the copy refers to so far.
	references blob.ReferenceID
	// placeholders are keys that the copy has only so that it refers to blob files in the table's order.
	placeholders [][]byte
}

// salvageTable returns a table of the same size, since the MANIFEST has that.
func salvageTable(file *DataFile, data []byte) (table []byte, c *tableCopy, err error) {
	// If too little can be read to go by, the whole table is lost.
	for _, source := range [][]byte{data, nil} {
		var out objstorage.MemObj
		options := defaults().MakeWriterOptions(0, pebble.FormatValueSeparation.MaxTableFormat())
		// Larger blocks and no filter make the copy smaller than the table.
		options.BlockSize, options.IndexBlockSize = 64<<10, 256<<10
		c = &tableCopy{out: sstable.NewRawWriter(&out, options), bounds: file.Spans[0], last: file.Spans[0].First}
		if source == nil {
			c.lost, err = file.Spans, nil
		} else {
			err = c.copyTable(source)
		}
		if err = errors.Join(err, c.out.Close()); err != nil {
			continue
		}
		// Blocks are found from the footer, by their offsets, so padding can go before that.
		footer, padding := len(out.Data())-options.TableFormat.FooterSize(), int(file.Size)-len(out.Data())
		if padding >= 0 {
			return slices.Insert(out.Data(), footer, make([]byte, padding)...), c, nil
		}
		err = fmt.Errorf("what is left of %s does not fit in its place", file.Name)
	}
	return nil, nil, err
}

func (c *tableCopy) copyTable(data []byte) error {
	table, err := OpenTable(data)
	if err != nil {
		return err
	}
	defer table.Close()
	badEnds, err := badBlockEnds(table, data)
	if err != nil {
		return err
	}
	for from := c.bounds.First; ; badEnds = badEnds[1:] {
		err := c.copyKeys(table, from)
		if err == nil {
			return c.copyDeletions(table)
		}
		if len(badEnds) == 0 || !pebble.IsCorruptionError(err) {
			return err
		}
		// The last block's separator may be far past the table's keys.
		end := slices.MinFunc([][]byte{badEnds[0], c.bounds.Last}, bytes.Compare)
		c.lost, from = append(c.lost, Span{slices.Clone(c.last), end}), append(slices.Clone(badEnds[0]), 0)
	}
}

// badBlockEnds returns the index's upper bound for the keys of each damaged block.
func badBlockEnds(table *sstable.Reader, data []byte) (ends [][]byte, _ error) {
	layout, err := table.Layout()
	if err != nil {
		return nil, err
	}
	if !layout.Format.BlockColumnar() {
		return nil, errors.New("the table's format is too old to salvage")
	}
	for _, handle := range layout.Index {
		buffer, err := table.BlockReader().Read(context.Background(), block.NoReadEnv, nil, handle, blockkind.Metadata,
			func(*block.Metadata, []byte) error { return nil })
		if err != nil {
			return nil, err
		}
		var index colblk.IndexIter
		err = index.Init(table.Comparer, buffer.BlockData(), sstable.NoTransforms)
		for ok := err == nil && index.First(); ok && err == nil; ok = index.Next() {
			var at block.HandleWithProperties
			if at, err = index.BlockHandleWithProperties(); err == nil && checkBlock(data, at.Handle) != nil {
				ends = append(ends, slices.Clone(index.Separator()))
			}
		}
		if buffer.Release(); err != nil {
			return nil, err
		}
	}
	return ends, nil
}

// recordingHandle makes wrapped also save the blob handle that it is given. It is generic because only Pebble can name the type of the result.
func recordingHandle[V any](into **blob.InlineHandle, wrapped func(blob.InlineHandlePreface, []byte) V) func(blob.InlineHandlePreface, []byte) V {
	return func(preface blob.InlineHandlePreface, rest []byte) V {
		*into = &blob.InlineHandle{InlineHandlePreface: preface, HandleSuffix: blob.DecodeHandleSuffix(rest)}
		return wrapped(preface, rest)
	}
}

// copyKeys copies from a key on, up to the end or the next damaged block.
func (c *tableCopy) copyKeys(table *sstable.Reader, from []byte) error {
	var inBlob *blob.InlineHandle
	keys, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.TableBlobContext{BlobHandleFn: recordingHandle(&inBlob, sstable.DebugHandlesBlobContext.BlobHandleFn)})
	if err != nil {
		return err
	}
	for kv := keys.SeekGE(from, 0); kv != nil && err == nil; kv = keys.Next() {
		var value []byte
		if inBlob != nil {
			err = c.addReference(kv.K, *inBlob)
		} else if value, _, err = kv.Value(nil); err == nil {
			err = c.out.Add(kv.K, value, false)
		}
		c.last, inBlob = slices.Clone(kv.K.UserKey), nil
	}
	return errors.Join(err, keys.Error(), keys.Close())
}

// addReference first makes up for any blob file that only lost keys had referred to, as the writer lets none be skipped.
func (c *tableCopy) addReference(key sstable.InternalKey, handle blob.InlineHandle) error {
	for ; c.references < handle.ReferenceID; c.references++ {
		placeholder := key
		placeholder.UserKey = fmt.Appendf(slices.Clone(c.last), "\x00\x00%08x", uint32(c.references))
		c.placeholders = append(c.placeholders, placeholder.UserKey)
		skipped := blob.InlineHandle{InlineHandlePreface: blob.InlineHandlePreface{ReferenceID: c.references, ValueLen: 1}}
		if err := c.out.AddWithBlobHandle(placeholder, skipped, 0, false); err != nil {
			return err
		}
	}
	c.references = max(c.references, handle.ReferenceID+1)
	return c.out.AddWithBlobHandle(key, handle, 0, false)
}

// copyDeletions copies the deletions of whole spans. Without them, older keys come back.
func (c *tableCopy) copyDeletions(table *sstable.Reader) error {
	spans, err := table.NewRawRangeDelIter(context.Background(), sstable.NoFragmentTransforms, sstable.NoReadEnv)
	if err != nil {
		c.lost = append(c.lost, c.bounds)
	}
	if err != nil || spans == nil {
		return nil
	}
	defer spans.Close()
	span, err := spans.First()
	for ; span != nil; span, err = spans.Next() {
		if err := c.out.EncodeSpan(span.Clone()); err != nil {
			return err
		}
	}
	return err
}
