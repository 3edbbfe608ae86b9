package parquetrows

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"paperpipe/internal/storage/rawjson"
)

// node is a column of the schema. One without leaves was not loaded, and reads as its stand-in.
type node struct {
	name     string
	key      string // the name in quotes, and a colon
	column   *parquet.Column
	children []*node
	leaves   []*cursor
	standIn  string
}

func key(name string) string { return string(rawjson.Quote(name)) + ":" }

func newNode(column *parquet.Column) *node {
	n := &node{name: column.Name(), key: key(column.Name()), column: column}
	if column.Leaf() {
		n.leaves = []*cursor{{column: column}}
	}
	for _, child := range column.Columns() {
		n.adopt(newNode(child))
	}
	return n
}

func (n *node) adopt(child *node) {
	n.children = append(n.children, child)
	n.leaves = append(n.leaves, child.leaves...)
}

// write stops copying once the row is too large, but the values are still consumed.
func (r *Reader) write(s string) {
	if len(r.row) <= r.maxSize {
		r.row = append(r.row, s...)
	}
}

// field writes a node with its repetition. The definition level of its first
// leaf says whether it is there, and the repetition level whether it goes on.
func (r *Reader) field(n *node) {
	if len(n.leaves) == 0 {
		r.write(cmp.Or(n.standIn, "null"))
		return
	}
	first := n.leaves[0]
	if first.peek().DefinitionLevel() < n.column.MaxDefinitionLevel() {
		for _, leaf := range n.leaves {
			leaf.take()
		}
		r.write(n.absent())
		return
	}
	if !n.column.Repeated() {
		r.value(n)
		return
	}
	brackets := n.absent()
	r.write(brackets[:1])
	for r.element(n); first.peek().RepetitionLevel() == n.column.MaxRepetitionLevel(); r.element(n) {
		r.write(",")
	}
	r.write(brackets[1:])
}

func (n *node) absent() string {
	switch {
	case !n.column.Repeated():
		return "null"
	case n.isMapEntry():
		return "{}"
	}
	return "[]"
}

func (n *node) isMapEntry() bool {
	return len(n.children) == 2 && n.children[0].name == "key" && n.children[1].name == "value" &&
		n.children[0].column.Leaf() && n.children[0].column.Type().Kind() == parquet.ByteArray
}

func (r *Reader) element(n *node) {
	switch {
	case n.isMapEntry():
		r.quote(n.leaves[0].take().ByteArray())
		r.write(":")
		r.field(n.children[1])
	case len(n.children) == 1 && (n.name == "list" || n.name == "bag"):
		r.field(n.children[0])
	default:
		r.value(n)
	}
}

func (r *Reader) value(n *node) {
	switch {
	case n.column.Leaf():
		r.scalar(n.leaves[0].take(), n.column.Type())
	case len(n.children) == 1 && n.children[0].column.Repeated(): // the wrapper of a list or a map
		r.field(n.children[0])
	default:
		r.object(n)
	}
}

func (r *Reader) object(n *node) {
	r.write("{")
	for i, child := range n.children {
		if i > 0 {
			r.write(",")
		}
		r.write(child.key)
		r.field(child)
	}
	r.write("}")
}

func (r *Reader) quote(text []byte) {
	if len(r.row) > r.maxSize {
		return
	}
	if bytes.IndexByte(text, '"') >= 0 || bytes.IndexByte(text, '\\') >= 0 {
		r.write(string(rawjson.Quote(string(text))))
		return
	}
	r.row = append(append(append(r.row, '"'), text...), '"')
}

func (r *Reader) scalar(v parquet.Value, t parquet.Type) {
	var logical any
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	if v.IsNull() {
		r.write("null")
	} else if text, ok := annotated(v, logical); ok {
		r.quote([]byte(text))
	} else if kind := v.Kind(); kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
		r.quote(v.ByteArray())
	} else {
		r.write(literal(v))
	}
}

// annotated spells out a value whose stored form is not its meaning.
func annotated(v parquet.Value, logical any) (string, bool) {
	const unixEpochJulianDay = 2440588
	stamp := func(t time.Time) (string, bool) { return t.UTC().Format(time.RFC3339), true }
	switch l := logical.(type) {
	case *format.DateType:
		return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly), true
	case *format.TimestampType:
		switch l.Unit.Value.(type) {
		case *format.MilliSeconds:
			return stamp(time.UnixMilli(v.Int64()))
		case *format.MicroSeconds:
			return stamp(time.UnixMicro(v.Int64()))
		}
		return stamp(time.Unix(0, v.Int64()))
	case *format.UUIDType:
		id, err := uuid.FromBytes(v.ByteArray())
		return id.String(), err == nil
	case *format.DecimalType:
		return decimal(v, l.Scale), true
	case *format.IntType:
		if !l.IsSigned && v.Kind() == parquet.Int32 {
			return strconv.FormatUint(uint64(v.Uint32()), 10), true
		}
		return strconv.FormatUint(v.Uint64(), 10), !l.IsSigned
	}
	if v.Kind() == parquet.Int96 { // Spark's timestamp
		t := v.Int96()
		return stamp(time.Unix((int64(t[2])-unixEpochJulianDay)*86400, int64(t[1])<<32|int64(t[0])))
	}
	return "", false
}

func decimal(v parquet.Value, scale int32) string {
	const maxDigits = 76 // of the widest decimal that writers have
	var n big.Int
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		n.SetInt64(v.Int64())
	default:
		b := v.ByteArray()
		if b = b[max(0, len(b)-32):]; len(b) > 0 && b[0] >= 0x80 {
			n.Sub(new(big.Int).SetBytes(b), new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		} else {
			n.SetBytes(b)
		}
	}
	scale = min(max(scale, 0), maxDigits)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(&n, unit).FloatString(int(scale))
}

// literal writes a whole float without a fraction, since pandas stores ids and years so when one is missing.
func literal(v parquet.Value) string {
	f, bits := v.Double(), 64
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.FormatBool(v.Boolean())
	case parquet.Int32:
		return strconv.Itoa(int(v.Int32()))
	case parquet.Int64:
		return strconv.FormatInt(v.Int64(), 10)
	case parquet.Float:
		f, bits = float64(v.Float()), 32
	default:
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return "null"
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}
