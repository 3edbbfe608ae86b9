package decompress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz"
)

// newXZ also looks for the footer's magic, because the xz package takes a cut between blocks for the end.
func newXZ(r *bufio.Reader) (io.Reader, error) {
	if head, _ := r.Peek(64); xzWindowTooLarge(head) {
		return nil, errWindow
	}
	var last [2]byte // leaving out the zeros that may pad a stream
	decoder, err := xz.NewReader(bufio.NewReader(readerFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		data := bytes.TrimRight(p[:n], "\x00")
		for _, c := range data[max(0, len(data)-2):] {
			last = [2]byte{last[1], c}
		}
		return n, err
	})))
	return readerFunc(func(p []byte) (int, error) {
		n, err := decoder.Read(p)
		if errors.Is(err, io.EOF) && string(last[:]) != "YZ" {
			err = io.ErrUnexpectedEOF
		}
		return n, err
	}), err
}

// xzWindowTooLarge looks at the first block's LZMA2 filter, whose one property
// is the dictionary's size. The xz package would allocate any size asked for.
func xzWindowTooLarge(head []byte) bool {
	const streamHeader, largest = 12, 30 // 30 stands for 128 MiB
	if len(head) < streamHeader+2 || head[streamHeader] == 0 {
		return false
	}
	rest := head[streamHeader+2:]
	for range bits.OnesCount8(head[streamHeader+1] >> 6) { // the optional sizes
		_, n := binary.Uvarint(rest)
		rest = rest[max(n, 0):]
	}
	return len(rest) > 2 && rest[0] == 0x21 && rest[2] > largest
}
