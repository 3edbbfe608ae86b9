package feed

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"paperpipe/internal/storage/store"
)

// An index holds a split's rows where each can be read alone, which a
// compressed shard does not allow. It is a cache: a folder named by a digest of
// all that it depends on, its layout included, with two files.
//
//	rows     each row's one or two lists of ids, 2 or 4 bytes an id
//	entries  for each row: its offset, the lengths of its lists, and its CRC
type index struct {
	dir           string
	rows, entries *os.File
	count         int64
	codec         codec

	entry  [entrySize]byte
	buffer []byte
	ids    []int32
}

const (
	indexLayout = 1
	entrySize   = 20
	// maxOwnWords bounds the ids past a vocabulary of words, since no source is longer.
	maxOwnWords = 4096
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func openIndex(ctx context.Context, s *Shards, o Options) (*index, error) {
	key := []any{indexLayout, s.Files(TokenizerDir + "/"), s.Split(o.Split), o.Objective == Tagging}
	if o.Objective == Infill {
		key = append(key, o.MaxSource)
	}
	x := &index{dir: filepath.Join(o.Cache, store.Fingerprint(key)[:32]), codec: codec{wide: s.Marks.Size > narrowIDs}}
	if s.Words != nil {
		x.codec.wide = s.Marks.Size+maxOwnWords > narrowIDs
	}
	if err := x.ensure(ctx, s, o); err != nil {
		return nil, err
	}
	var err error
	if x.entries, err = os.Open(filepath.Join(x.dir, "entries")); err != nil {
		return nil, x.damaged(err)
	}
	if x.rows, err = os.Open(filepath.Join(x.dir, "rows")); err != nil {
		return nil, errors.Join(x.damaged(err), x.entries.Close())
	}
	// The last entry is the count, so that a file cut short is not taken for a smaller split.
	info, err := x.entries.Stat()
	if err == nil {
		x.count = info.Size()/entrySize - 1
		_, err = x.entries.ReadAt(x.entry[:], x.count*entrySize)
	}
	if err != nil || x.count < 1 || x.entry != closingEntry(x.count) {
		return nil, errors.Join(x.damaged(errors.New("its entries are cut short")), x.close())
	}
	return x, nil
}

func closingEntry(count int64) (entry [entrySize]byte) {
	binary.LittleEndian.PutUint64(entry[copy(entry[:], "end of index"):], uint64(count))
	return entry
}

// ensure builds the index unless it stands. Ranks that start together take turns.
func (x *index) ensure(ctx context.Context, s *Shards, o Options) error {
	if _, err := os.Stat(x.dir); !errors.Is(err, fs.ErrNotExist) {
		for _, f := range s.Split(o.Split) {
			if err == nil && o.Recheck {
				err = s.verify(f)
			}
		}
		return err
	}
	if err := os.MkdirAll(o.Cache, 0o777); err != nil {
		return err
	}
	lock := flock.New(x.dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(x.dir); err == nil {
		return nil
	}
	o.Log.Info("indexing the "+o.Split+" split, once", "into", x.dir)
	partial := x.dir + ".partial"
	defer os.RemoveAll(partial)
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o777)); err != nil {
		return err
	}
	err := x.write(partial, func(add func(first, second []int32) error) error {
		if o.Objective == Infill {
			return pack(ctx, s, o, x.codec, partial, add)
		}
		return s.each(ctx, o, add)
	})
	if err != nil {
		return err
	}
	return os.Rename(partial, x.dir)
}

func (x *index) write(dir string, fill func(add func(first, second []int32) error) error) error {
	return writeFile(filepath.Join(dir, "rows"), func(rows *bufio.Writer) error {
		return writeFile(filepath.Join(dir, "entries"), func(entries *bufio.Writer) error {
			var offset, count int64
			err := fill(func(first, second []int32) error {
				x.buffer = x.codec.append(x.codec.append(x.buffer[:0], first), second)
				binary.LittleEndian.PutUint64(x.entry[0:], uint64(offset))
				binary.LittleEndian.PutUint32(x.entry[8:], uint32(len(first)))
				binary.LittleEndian.PutUint32(x.entry[12:], uint32(len(second)))
				binary.LittleEndian.PutUint32(x.entry[16:], x.checksum())
				offset, count = offset+int64(len(x.buffer)), count+1
				_, _ = entries.Write(x.entry[:]) // Flush returns a failure
				_, err := rows.Write(x.buffer)
				return err
			})
			closing := closingEntry(count)
			_, _ = entries.Write(closing[:])
			return err
		})
	})
}

func (x *index) checksum() uint32 {
	return crc32.Update(crc32.Checksum(x.entry[:16], castagnoli), castagnoli, x.buffer)
}

func writeFile(path string, fill func(*bufio.Writer) error) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 1<<20)
	if err := fill(w); err != nil {
		return errors.Join(err, f.Close())
	}
	return errors.Join(w.Flush(), f.Sync(), f.Close())
}

func (x *index) damaged(cause error) error {
	return fmt.Errorf("the feed's index %s is damaged (%w); delete that folder, and it is made again", x.dir, cause)
}

// length returns that of a row's first list, and leaves its entry in x.entry.
func (x *index) length(row int64) (int, error) {
	if _, err := x.entries.ReadAt(x.entry[:], row*entrySize); err != nil {
		return 0, x.damaged(err)
	}
	return int(binary.LittleEndian.Uint32(x.entry[8:])), nil
}

// No row is longer, so a damaged entry cannot ask for gigabytes.
const maxRowIDs = 1 << 20

// read returns a row's lists, which are the caller's until the next call.
func (x *index) read(row int64) (first, second []int32, err error) {
	n, err := x.length(row)
	if err != nil {
		return nil, nil, err
	}
	size := min(n+int(binary.LittleEndian.Uint32(x.entry[12:])), maxRowIDs) * x.codec.width()
	x.buffer = append(x.buffer[:0], make([]byte, size)...)
	if _, err := x.rows.ReadAt(x.buffer, int64(binary.LittleEndian.Uint64(x.entry[:]))); err != nil {
		return nil, nil, x.damaged(err)
	}
	if x.checksum() != binary.LittleEndian.Uint32(x.entry[16:]) {
		return nil, nil, x.damaged(fmt.Errorf("row %d fails its checksum", row))
	}
	x.ids = x.codec.decode(x.ids[:0], x.buffer)
	return x.ids[:n:n], x.ids[n:], nil
}

func (x *index) close() error { return errors.Join(x.rows.Close(), x.entries.Close()) }
