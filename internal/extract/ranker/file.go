package ranker

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	quickzlib "github.com/klauspost/compress/zlib"

	"paperpipe/internal/extract/boost"
)

// A file is the magic, a byte of version, and a zlib stream of: the header, the
// trees, the linear weights as varints, and the table column by column as
// unsigned varints, with each fingerprint as the step from the one before.
const (
	magic        = "pipeline ranker\n"
	maxBodyBytes = 32 << 20
	maxTrees     = 2000
	weightUnit   = 1.0 / 256
)

type header struct {
	Papers, Entries, Trees uint32
	Slope, Shift, MinScore float64
}

// ErrDamaged is the cause of every failure to read a ranker of a known version.
var ErrDamaged = errors.New("the ranker file is damaged")

// Encode returns the stored form of m.
func (m *Model) Encode() ([]byte, error) {
	h := header{m.table.papers, uint32(len(m.table.entries)), uint32(len(m.forest)), m.slope, m.shift, m.minScore}
	body, err := binary.Append(nil, binary.LittleEndian, h)
	if err != nil {
		return nil, err
	}
	if body, err = binary.Append(body, binary.LittleEndian, []boost.Tree(m.forest)); err != nil {
		return nil, err
	}
	for _, w := range m.linear {
		body = binary.AppendVarint(body, int64(math.Round(float64(w)/weightUnit)))
	}
	var previous uint32
	for _, e := range m.table.entries {
		body, previous = binary.AppendUvarint(body, uint64(e.fingerprint-previous)), e.fingerprint
	}
	for _, column := range columns[:m.table.columns] {
		for i := range m.table.entries {
			body = binary.AppendUvarint(body, uint64(*column(&m.table.entries[i])))
		}
	}
	return seal(m.table.version, body)
}

var columns = [...]func(*entry) *uint32{
	func(e *entry) *uint32 { return &e.text },
	func(e *entry) *uint32 { return &e.part },
	func(e *entry) *uint32 { return &e.key },
	func(e *entry) *uint32 { return &e.gold },
	func(e *entry) *uint32 { return &e.main },
}

func seal(version uint8, body []byte) ([]byte, error) {
	file := bytes.NewBuffer(append([]byte(magic), version))
	w := zlib.NewWriter(file)
	_, err := w.Write(body)
	err = errors.Join(err, w.Close())
	return file.Bytes(), err
}

// Decode reads a ranker that Encode wrote.
func Decode(file []byte) (*Model, error) {
	body, err := unseal(file)
	if err != nil {
		return nil, err
	}
	return decodeBody(formats[file[len(magic)]], body)
}

func unseal(file []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	if !ok || len(rest) == 0 || rest[0] == 0 {
		return nil, fmt.Errorf("%w: it does not start as one", ErrDamaged)
	}
	if rest[0] > FormatVersion {
		return nil, fmt.Errorf("the ranker has format %d and this build reads up to %d; upgrade pipeline", rest[0], FormatVersion)
	}
	r, err := quickzlib.NewReader(bytes.NewReader(rest[1:]))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	body := bytes.NewBuffer(make([]byte, 0, min(3*len(file), maxBodyBytes)))
	if _, err := body.ReadFrom(io.LimitReader(r, maxBodyBytes)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return body.Bytes(), nil
}

func decodeBody(f format, body []byte) (*Model, error) {
	var h header
	n, err := binary.Decode(body, binary.LittleEndian, &h)
	if err != nil || h.Trees > maxTrees || int64(h.Entries) > int64(len(body)) || !finite(h.Slope) || !finite(h.Shift) || !finite(h.MinScore) {
		return nil, fmt.Errorf("%w: bad header", ErrDamaged)
	}
	trees := make([]boost.Tree, h.Trees)
	size, err := binary.Decode(body[n:], binary.LittleEndian, trees)
	if err != nil || !boost.Forest(trees).Valid(f.treeFeatures()) {
		return nil, fmt.Errorf("%w: bad trees", ErrDamaged)
	}
	r := varints{rest: body[n+size:]}
	m := &Model{forest: trees, quick: boost.Forest(trees).Quick(f.treeFeatures()), linear: make(linear, f.linearSize()), tuning: tuning{h.Slope, h.Shift, h.MinScore}}
	for i := range m.linear {
		v := r.next()
		m.linear[i] = float32(int32(v>>1)^-int32(v&1)) * weightUnit
	}
	m.table = &table{format: f, papers: h.Papers, entries: make([]entry, h.Entries)}
	var previous uint32
	for i := range m.table.entries {
		step := r.next()
		r.bad = r.bad || step > math.MaxUint32-previous
		previous += step
		m.table.entries[i].fingerprint = previous
	}
	for _, column := range columns[:f.columns] {
		for i := range m.table.entries {
			*column(&m.table.entries[i]) = r.next()
		}
	}
	if r.bad || len(r.rest) > 0 {
		return nil, fmt.Errorf("%w: bad weights or counts", ErrDamaged)
	}
	m.table.buildIndex()
	return m, nil
}

// varints reads unsigned numbers, and remembers whether any was missing or too large.
type varints struct {
	rest []byte
	bad  bool
}

func (r *varints) next() uint32 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v >= math.MaxUint32 {
		r.bad = true
		return 0
	}
	r.rest = r.rest[n:]
	return uint32(v)
}

// finite is false for NaN, and for anything large enough to overflow a sum.
func finite(v float64) bool { return math.Abs(v) < 1e6 }
