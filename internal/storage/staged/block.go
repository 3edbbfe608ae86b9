// Package staged is the format of the files that tasks leave under _work for
// the next phase: a sequence of blocks, each compressed and checked on its own,
// so that workers can encode and decode them in parallel.
package staged

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"paperpipe/internal/storage/vfs"
)

// Version numbers the encoding. It opens every block and is part of the key of
// every task that writes one, so another version's files are made again.
const Version = 4

// A Block is some records of one kind. Its header is the version (1 byte), then
// the record count, the body's length and the body's CRC-32C (4 bytes each).
type Block []byte

const headerSize = 13

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	scratch    = sync.Pool{New: func() any { return new([]byte) }}
	errDamaged = errors.New("a staged file is damaged; delete the output's _work folder and run the command again")
)

// Len returns the number of records.
func (b Block) Len() int { return int(binary.LittleEndian.Uint32(b[1:])) }

// Codec encodes and decodes one kind of record.
type Codec[T any] struct {
	// fields visits a record's fields in their stored order, in either direction.
	fields func(c *cursor, record *T)
}

// Encode returns the block of some records, or nil for none.
func (codec Codec[T]) Encode(records []T) Block {
	if len(records) == 0 {
		return nil
	}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	c := cursor{out: (*buffer)[:0]}
	for i := range records {
		codec.fields(&c, &records[i])
	}
	*buffer = c.out

	packed := scratch.Get().(*[]byte)
	defer scratch.Put(packed)
	most := headerSize + s2.MaxEncodedLen(len(c.out))
	*packed = slices.Grow((*packed)[:0], most)
	block := (*packed)[:most]
	body := s2.Encode(block[headerSize:], c.out)
	block[0] = Version
	binary.LittleEndian.PutUint32(block[1:], uint32(len(records)))
	binary.LittleEndian.PutUint32(block[5:], uint32(len(body)))
	binary.LittleEndian.PutUint32(block[9:], crc32.Checksum(body, castagnoli))
	return bytes.Clone(block[:headerSize+len(body)])
}

// Append adds one record to a sort record, as its last part.
func (codec Codec[T]) Append(to []byte, record *T) []byte {
	c := cursor{out: to}
	codec.fields(&c, record)
	return c.out
}

// One returns a copy of the record that Append added.
func (codec Codec[T]) One(encoded []byte) (record T, err error) {
	c := cursor{reading: true, in: string(encoded)}
	if codec.fields(&c, &record); c.failed || c.in != "" {
		err = errDamaged
	}
	return record, err
}

// Decode returns a block's records. Their strings share one allocation.
func (codec Codec[T]) Decode(b Block) ([]T, error) { return codec.decodeInto(b, new([]byte)) }

// Borrow is Decode into memory that is used again after release, when the records' strings must be out of use.
func (codec Codec[T]) Borrow(b Block) (records []T, release func(), err error) {
	buffer := scratch.Get().(*[]byte)
	records, err = codec.decodeInto(b, buffer)
	return records, func() { scratch.Put(buffer) }, err
}

func (codec Codec[T]) decodeInto(b Block, buffer *[]byte) ([]T, error) {
	if len(b) < headerSize || b[0] != Version ||
		crc32.Checksum(b[headerSize:], castagnoli) != binary.LittleEndian.Uint32(b[9:]) {
		return nil, errDamaged
	}
	raw, err := s2.Decode((*buffer)[:cap(*buffer)], b[headerSize:])
	if err != nil {
		return nil, errDamaged
	}
	*buffer = raw
	return codec.decode(unsafe.String(unsafe.SliceData(raw), len(raw)), b.Len())
}

func (codec Codec[T]) decode(raw string, count int) ([]T, error) {
	if count > len(raw) {
		return nil, errDamaged
	}
	c := cursor{reading: true, in: raw}
	records := make([]T, count)
	for i := range records {
		codec.fields(&c, &records[i])
	}
	if c.failed || c.in != "" {
		return nil, errDamaged
	}
	return records, nil
}

// ReadAll returns every record of a file.
func (codec Codec[T]) ReadAll(ctx context.Context, path string) ([]T, error) {
	var all []T
	err := Blocks(ctx, path, func(b Block) error {
		records, err := codec.Decode(b)
		all = append(all, records...)
		return err
	})
	return all, err
}

// Blocks calls visit on each block of a file, and visit may keep it.
func Blocks(ctx context.Context, path string, visit func(Block) error) error {
	f, err := vfs.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := bufio.NewReader(f)
	for left := f.Size(); left > 0; {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if left < headerSize {
			return errDamaged
		}
		header, err := r.Peek(headerSize)
		if err != nil {
			return fmt.Errorf("read %s: %w", vfs.Display(path), err)
		}
		size := headerSize + int64(binary.LittleEndian.Uint32(header[5:]))
		if left -= size; left < 0 {
			return errDamaged
		}
		block := make(Block, size)
		if _, err := io.ReadFull(r, block); err != nil {
			return fmt.Errorf("read %s: %w", vfs.Display(path), err)
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}
