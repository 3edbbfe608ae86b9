package spill

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

const runBuffer = 64 << 10

// run is a temporary file of sorted records, each after its length.
type run struct {
	file  *os.File
	level int // how many merges made it
}

func writeRun(dir string, next func() ([]byte, error)) (*run, error) {
	file, err := os.CreateTemp(dir, "spill-*")
	if err != nil {
		return nil, err
	}
	r := &run{file: file}
	w := bufio.NewWriterSize(file, runBuffer)
	var size [binary.MaxVarintLen64]byte
	err = drain(next, func(record []byte) error {
		if _, err := w.Write(binary.AppendUvarint(size[:0], uint64(len(record)))); err != nil {
			return err
		}
		_, err := w.Write(record)
		return err
	})
	if err == nil {
		err = w.Flush()
	}
	if err != nil {
		r.discard()
		return nil, err
	}
	return r, nil
}

func (r *run) discard() {
	_ = r.file.Close()
	_ = os.Remove(r.file.Name())
}

// head is the next record of one run.
type head struct {
	reader *bufio.Reader
	record []byte
}

func (h *head) advance() error {
	size, err := binary.ReadUvarint(h.reader)
	if err != nil {
		return err
	}
	h.record = slices.Grow(h.record[:0], int(size))[:size]
	if _, err := io.ReadFull(h.reader, h.record); err != nil {
		return fmt.Errorf("read spilled record: %s", err.Error()) // never io.EOF, which ends a run
	}
	return nil
}

type heads []*head

func (h heads) Len() int           { return len(h) }
func (h heads) Less(i, j int) bool { return bytes.Compare(h[i].record, h[j].record) < 0 }
func (h heads) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *heads) Push(x any)        { *h = append(*h, x.(*head)) }
func (h *heads) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// merge returns a function that gives the records of runs, none of them empty, in order.
func merge(runs []*run) (func() ([]byte, error), error) {
	var open heads
	for _, r := range runs {
		if _, err := r.file.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		h := &head{reader: bufio.NewReaderSize(r.file, runBuffer)}
		if err := h.advance(); err != nil {
			return nil, err
		}
		heap.Push(&open, h)
	}
	started := false
	return func() ([]byte, error) {
		if started && len(open) > 0 {
			switch err := open[0].advance(); {
			case errors.Is(err, io.EOF):
				heap.Pop(&open)
			case err != nil:
				return nil, err
			default:
				heap.Fix(&open, 0)
			}
		}
		started = true
		if len(open) == 0 {
			return nil, io.EOF
		}
		return open[0].record, nil
	}, nil
}
