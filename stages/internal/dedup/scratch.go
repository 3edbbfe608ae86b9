package dedup

import (
	"context"
	"os"
)

// blockSize is a whole number of bucket entries, so that no read cuts one in two.
const blockSize = 1024 * entrySize

// scratch is a temporary file that is appended to through a buffer.
type scratch struct {
	file   *os.File
	buffer []byte
	size   int64 // with what is still in the buffer
}

func newScratch(dir string) (*scratch, error) {
	file, err := os.CreateTemp(dir, "dedup-*")
	if err != nil {
		return nil, err
	}
	return &scratch{file: file, buffer: make([]byte, 0, blockSize)}, nil
}

// reserve appends n bytes, for the caller to fill before its next call.
func (s *scratch) reserve(n int) ([]byte, error) {
	if len(s.buffer)+n > blockSize {
		if err := s.flush(); err != nil {
			return nil, err
		}
	}
	s.buffer, s.size = s.buffer[:len(s.buffer)+n], s.size+int64(n)
	return s.buffer[len(s.buffer)-n:], nil
}

func (s *scratch) flush() error {
	_, err := s.file.Write(s.buffer)
	s.buffer = s.buffer[:0]
	return err
}

// eachBlock reads the file from its start.
func (s *scratch) eachBlock(ctx context.Context, visit func(block []byte) error) error {
	if err := s.flush(); err != nil {
		return err
	}
	for offset := int64(0); offset < s.size; offset += blockSize {
		if err := ctx.Err(); err != nil {
			return err
		}
		block := s.buffer[:min(blockSize, s.size-offset)]
		if _, err := s.file.ReadAt(block, offset); err != nil {
			return err
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratch) discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
