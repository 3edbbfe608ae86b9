package staged

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// cursor writes the fields that it is shown, or reads into them. One list of
// fields thus serves both directions, and they cannot drift apart.
type cursor struct {
	reading bool
	out     []byte
	in      string
	failed  bool
	spare   []string // room for the lists to come
}

func (c *cursor) uint(v *uint64) {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, *v)
		return
	}
	if c.in != "" && c.in[0] < 0x80 {
		*v, c.in = uint64(c.in[0]), c.in[1:]
		return
	}
	value, n := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if n <= 0 {
		c.fail()
		return
	}
	*v, c.in = value, c.in[n:]
}

func (c *cursor) fail() { c.failed, c.in = true, "" }

// length handles a count of things that take at least a byte each.
func (c *cursor) length(n int) int {
	v := uint64(n)
	c.uint(&v)
	if c.reading && v > uint64(len(c.in)) {
		c.fail()
		return 0
	}
	return int(v)
}

func integer[T ~int | ~int64 | ~uint8](c *cursor, v *T) {
	u := uint64(*v)
	c.uint(&u)
	if c.reading {
		*v = T(u)
	}
}

func (c *cursor) float(v *float64) {
	u := bits.ReverseBytes64(math.Float64bits(*v)) // so that 0 and 1 are short
	c.uint(&u)
	if c.reading {
		*v = math.Float64frombits(bits.ReverseBytes64(u))
	}
}

func (c *cursor) bools(values ...*bool) {
	var bits uint64
	for i, v := range values {
		if *v {
			bits |= 1 << i
		}
	}
	c.uint(&bits)
	if c.reading {
		for i, v := range values {
			*v = bits&(1<<i) != 0
		}
	}
}

func (c *cursor) strings(values ...*string) {
	for _, v := range values {
		if n := c.length(len(*v)); c.reading {
			*v, c.in = c.in[:n], c.in[n:]
		} else {
			c.out = append(c.out, *v...)
		}
	}
}

func (c *cursor) list(v *[]string) {
	if n := c.length(len(*v)); c.reading && n > 0 {
		if len(c.spare) < n {
			c.spare = make([]string, max(n, min(256, len(c.in)/64)))
		}
		*v, c.spare = c.spare[:n:n], c.spare[n:]
	}
	for i := range *v {
		c.strings(&(*v)[i])
	}
}

func (c *cursor) fixed(v []byte) {
	switch {
	case !c.reading:
		c.out = append(c.out, v...)
	case len(c.in) < len(v):
		c.fail()
	default:
		c.in = c.in[copy(v, c.in):]
	}
}
