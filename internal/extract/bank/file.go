package bank

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"paperpipe/internal/extract/boost"
)

// FormatVersion numbers the stored form of a bank, together with the features that its judges were fitted to.
const FormatVersion = 1

// A file is the magic, a byte of version, some arrays, and a CRC-32 of all
// that. An array is its length and its items, little-endian.
const magic = "pipeline bank\n"

// ErrDamaged is the cause of every failure to read a bank of a known version.
var ErrDamaged = errors.New("the bank file is damaged")

// arrays passes each array of a file, in order, to c.
func (s *stored) arrays(c *codec, texts *[]byte) {
	array(c, texts)
	for _, numbers := range []*[]uint32{&s.inText, &s.hits, &s.labels.ends, &s.labels.items, &s.frequency, &s.postings.ends, &s.postings.items} {
		array(c, numbers)
	}
	array(c, &s.terms)
	array(c, &s.weights)
	for _, j := range []*judge{&s.present, &s.absent} {
		array(c, (*[]float32)(&j.linear))
		array(c, (*[]boost.Tree)(&j.forest))
	}
}

// codec appends arrays to data, or takes them from its front.
type codec struct {
	data    []byte
	writing bool
	err     error
}

func array[T any](c *codec, items *[]T) {
	switch {
	case c.err != nil:
	case c.writing:
		c.data, c.err = binary.Append(binary.LittleEndian.AppendUint32(c.data, uint32(len(*items))), binary.LittleEndian, *items)
	case len(c.data) < 4 || int64(binary.LittleEndian.Uint32(c.data))*int64(binary.Size(new(T))) > int64(len(c.data)-4):
		c.err = errors.New("an array runs past its end")
	default:
		*items = make([]T, binary.LittleEndian.Uint32(c.data))
		var n int
		n, c.err = binary.Decode(c.data[4:], binary.LittleEndian, *items)
		c.data = c.data[4+n:]
	}
}

// Encode returns the stored form of b.
func (b *Bank) Encode() ([]byte, error) {
	c, texts := codec{data: append([]byte(magic), FormatVersion), writing: true}, []byte(strings.Join(b.texts, "\n"))
	b.arrays(&c, &texts)
	return binary.LittleEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data)), c.err
}

// Decode reads a bank that Encode wrote.
func Decode(file []byte) (*Bank, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	switch end := len(file) - crc32.Size; {
	case !ok || len(rest) <= crc32.Size || rest[0] == 0:
		return nil, fmt.Errorf("%w: it does not start as one", ErrDamaged)
	case rest[0] > FormatVersion:
		return nil, fmt.Errorf("the bank has format %d and this build reads up to %d; upgrade pipeline", rest[0], FormatVersion)
	case crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]):
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	return decodeArrays(rest[1 : len(rest)-crc32.Size])
}

func decodeArrays(data []byte) (*Bank, error) {
	b, c := new(Bank), codec{data: data}
	var texts []byte
	if b.arrays(&c, &texts); c.err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, c.err)
	}
	if len(texts) > 0 {
		b.texts = strings.Split(string(texts), "\n")
	}
	if len(c.data) > 0 || !b.sound() {
		return nil, fmt.Errorf("%w: its parts do not fit together", ErrDamaged)
	}
	b.indexPhrases()
	if slices.ContainsFunc(b.phrases, func(e entry) bool { return len(e.stems) == 0 || len(e.words) > maxWords }) {
		return nil, fmt.Errorf("%w: a phrase is empty or too long", ErrDamaged)
	}
	b.indexTerms()
	b.present.quick, b.absent.quick = b.present.forest.Quick(features), b.absent.forest.Quick(features)
	return b, nil
}

func (b *Bank) sound() bool {
	return len(b.inText) == b.Phrases() && len(b.hits) == b.Phrases() && b.labels.sound(b.Phrases()) &&
		len(b.frequency) == len(b.terms) && (len(b.terms) > 0 || b.Phrases() == 0) &&
		len(b.postings.ends) == len(b.terms) && b.postings.sound(b.Papers()) &&
		len(b.weights) == len(b.postings.items) && b.present.sound() && b.absent.sound()
}

func (l *lists) sound(limit int) bool {
	return slices.IsSorted(l.ends) && (len(l.ends) == 0 || int(l.ends[len(l.ends)-1]) == len(l.items)) &&
		!slices.ContainsFunc(l.items, func(item uint32) bool { return int(item) >= limit })
}

func (j *judge) sound() bool {
	return len(j.linear) == features+1 && j.forest.Valid(features) &&
		!slices.ContainsFunc(j.linear, func(w float32) bool { return !(math.Abs(float64(w)) < 1e6) })
}
