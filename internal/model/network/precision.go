package network

import (
	"math"

	"paperpipe/internal/model/compiled"
	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/safetensors"
)

// Precision is the arithmetic of a graph, named as --precision names it.
type Precision string

// The precisions. Whichever it is, a graph's scores and vectors come out as float32.
const (
	FP32 Precision = "fp32"
	// FP16 is float16 throughout, but for what would overflow it.
	FP16 Precision = "fp16"
	// Int8 multiplies by weight matrices in 8 bits, and does all else in float32. Each token has
	// a scale of its own, so that nothing passes from one document to another.
	Int8 Precision = "int8"
)

// Target says what graphs are built for.
type Target struct {
	Precision Precision
	// Resident asks for the graphs that suit a GPU, which resident.go describes.
	Resident bool
	// Own lets Int8 graphs use the operators that own.go describes.
	Own bool
	// Plan collects the weights of graphs that are not FP32. Their paths are
	// relative to the folder that opening it gives, not to the checkpoint's.
	Plan compiled.Plan
}

// Float returns the type of the activations and of the caches.
func (t *Target) Float() onnx.Type {
	if t.Precision == FP16 {
		return onnx.Float16
	}
	return onnx.Float
}

// converted returns a tensor in the given type from the plan's file.
func (b *builder) converted(name string, t safetensors.Tensor, kind onnx.Type) onnx.Value {
	form := compiled.Float32
	if kind == onnx.Float16 {
		form = compiled.Float16
	}
	at := b.target.Plan.Add(name, t, form)
	return b.once(at, func() onnx.Value { return b.External(kind, t.Shape, compiled.File, at.Offset, at.Size) })
}

// widen turns an activation into float32, and narrow turns it back.
func (b *builder) widen(x onnx.Value) onnx.Value  { return b.convert(x, b.float, onnx.Float) }
func (b *builder) narrow(x onnx.Value) onnx.Value { return b.convert(x, onnx.Float, b.float) }

func (b *builder) convert(x onnx.Value, from, to onnx.Type) onnx.Value {
	if from == to {
		return x
	}
	return b.cast(x, to)
}

// inFloat32 adds layers that take and give float32 in any precision.
func (b *builder) inFloat32(layers func() onnx.Value) onnx.Value {
	defer func(outside onnx.Type) { b.float = outside }(b.float)
	b.float = onnx.Float
	return layers()
}

// lookup returns rows of a table of word embeddings, which below FP32 is kept in half the bytes.
func (b *builder) lookup(table string, vocab, width int, ids onnx.Value) onnx.Value {
	if b.target.Precision == FP32 {
		return b.Op("Gather", b.weight(table, vocab, width), ids)
	}
	t, ok := b.tensor(table, vocab, width)
	if !ok {
		return ""
	}
	return b.convert(b.Op("Gather", b.converted(table, t, onnx.Float16), ids), onnx.Float16, b.float)
}

// levels is an activation in 8 bits: each row is its scale times its values less zero.
type levels struct{ values, scales, zero onnx.Value }

// zeroLevels gives the level that stands for 0 after an activation function.
// Their outputs are seldom much below it, so most levels can go above.
var zeroLevels = map[string]uint8{"relu": 0, "gelu": 16}

// quantise gives each row of x the finest scale that holds it.
func (b *builder) quantise(x onnx.Value) levels {
	if q, ok := b.quantised[x]; ok {
		return q
	}
	zero, lopsided := zeroLevels[b.activations[x]]
	if !lopsided {
		zero = 128
	}
	scales := b.Op("Mul", b.Op("ReduceMax", x, b.Ints(1)), b.Float(1/float32(255-zero)))
	below := b.Float(math.SmallestNonzeroFloat32 * (1 << 30)) // for a row of zeros
	if zero > 0 {
		scales = b.Op("Max", scales, b.Op("Mul", b.Op("ReduceMin", x, b.Ints(1)), b.Float(-1/float32(zero))))
	}
	q := levels{scales: b.Op("Max", scales, below), zero: b.Byte(zero)}
	flat := b.reshape(q.scales, -1)
	q.values = b.OpWith("QuantizeLinear", []onnx.Attr{onnx.IntAttr("axis", 0)}, x, flat, b.Op("Expand", q.zero, b.Op("Shape", flat)))
	b.quantised[x] = q
	return q
}

// projectInt8 is project in 8 bits.
func (b *builder) projectInt8(x onnx.Value, weight string, in, out int, addend onnx.Value) onnx.Value {
	if b.target.Own {
		return b.ownLinear(x, weight, in, out, addend, 0)
	}
	t, ok := b.tensor(weight, out, in)
	if !ok {
		return ""
	}
	at, head := b.target.Plan.Add(weight, t, compiled.Int8), 4*int64(out)
	scales := b.External(onnx.Float, []int64{int64(out)}, compiled.File, at.Offset, head)
	weights := b.External(onnx.Int8, []int64{int64(in), int64(out)}, compiled.File, at.Offset+head, at.Size-head)
	// The operator could apply the rows' scales, but it rounds a lone row differently from one of many.
	q := b.quantise(x)
	y := b.Op("Mul", b.Op(onnx.Contrib+"MatMulIntegerToFloat", q.values, weights, b.Float(1), scales, q.zero), q.scales)
	if addend == "" {
		return y
	}
	return b.Op("Add", y, addend)
}

// rescored is how many of a row's best tokens get exact logits in an Int8 graph.
const rescored = 16

// logits is project for the last layer of a decoder. Rounding there does more harm than in all other
// layers together, so in 8 bits it only finds the likely tokens, whose logits are then worked out again.
func (b *builder) logits(x onnx.Value, weight string, width, vocab int, bias onnx.Value) onnx.Value {
	all := b.project(x, weight, width, vocab, bias)
	if b.target.Precision != Int8 {
		return all
	}
	likely := b.Node("TopK", nil, 2, all, b.Ints(int64(min(rescored, vocab))))[1]
	exact := b.reshape(b.Op("MatMul", b.lookup(weight, vocab, width, likely), b.reshape(x, 0, -1, 1)), 0, -1)
	if bias != "" {
		exact = b.Op("Add", exact, b.Op("Gather", b.reshape(bias, -1), likely))
	}
	return b.OpWith("ScatterElements", []onnx.Attr{onnx.IntAttr("axis", 1)}, all, likely, exact)
}
