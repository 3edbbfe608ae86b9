//go:build cgo && amd64

package ort

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"paperpipe/internal/model/compiled"
	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/safetensors"
)

func needsOwn(t *testing.T) *rand.Rand {
	t.Helper()
	if !CanRunOwn() {
		t.Skip("this CPU has no AVX2")
	}
	loadRuntime(t)
	return rand.New(rand.NewPCG(1, 2))
}

func filled(n int, value func(i int) float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(value(i))
	}
	return values
}

func normal(rng *rand.Rand, n int) []float32 {
	return filled(n, func(int) float64 { return rng.NormFloat64() })
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// product returns a function that applies weights [out, in], in that form, to some rows.
func product(t *testing.T, form compiled.Form, weights []float32, in, out, activation int) func(x, addend []float32) []float32 {
	t.Helper()
	t.Setenv("PIPELINE_CACHE", t.TempDir())
	file := filepath.Join(t.TempDir(), "weights")
	data, err := binary.Append(nil, binary.LittleEndian, weights)
	must(t, err)
	must(t, os.WriteFile(file, data, 0o644))
	var plan compiled.Plan
	at := plan.Add("w", safetensors.Tensor{DType: "F32", Shape: []int64{int64(out), int64(in)}, File: file, Size: int64(len(data))}, form)
	converted, err := plan.Open(t.Context(), 1, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, converted.Close()) })

	var g onnx.Graph
	x, addend := g.Input("x", onnx.Float, -1, -1), g.Input("addend", onnx.Float, -1)
	if head := int64(4 * out); form == compiled.Int8 { // takes inputs from 0 to 255
		g.Output(g.Op(onnx.Contrib+"MatMulIntegerToFloat", g.Op("QuantizeLinear", x, g.Float(1)),
			g.External(onnx.Int8, []int64{int64(in), int64(out)}, compiled.File, head, at.Size-head),
			g.Float(1), g.External(onnx.Float, []int64{int64(out)}, compiled.File, 0, head)))
	} else {
		attrs := []onnx.Attr{onnx.IntAttr("outputs", int64(out)), onnx.IntAttr("activation", int64(activation))}
		g.Output(g.OpWith(onnx.Own+"Linear", attrs, x, g.External(onnx.Int8, []int64{at.Size}, compiled.File, 0, at.Size), addend))
	}
	session := newSession(t, &g, converted.Folder)
	return func(x, addend []float32) []float32 {
		rows := len(x) / in
		y := make([]float32, rows*out)
		must(t, session.Run(t.Context(), []Tensor{View(x, rows, in), View(addend, len(addend))}, []Tensor{View(y, rows, out)}))
		return y
	}
}

func TestLinearOfAnyShape(t *testing.T) {
	rng := needsOwn(t)
	for range 25 {
		rows, in, out := 1+rng.IntN(1+rng.IntN(300)), 1+rng.IntN(200), 1+rng.IntN(300)
		x, weights, addend := normal(rng, rows*in), normal(rng, out*in), normal(rng, out*[]int{1, rows}[rng.IntN(2)])
		apply := product(t, compiled.Packed, weights, in, out, 0)
		y := apply(x, addend)
		for i, got := range y {
			row, w := x[i/out*in:][:in], weights[i%out*in:][:in]
			// Each factor is off by about a hundredth, at random.
			if want := dot(row, w) + float64(addend[i%len(addend)]); !(math.Abs(float64(got)-want) < 1e-5+0.1*math.Sqrt(dot(row, row)*dot(w, w)/float64(in))) {
				t.Fatalf("%d by %d by %d: output %d is %g, want %g", rows, in, out, i, got, want)
			}
		}
		last := rows - 1
		if alone := apply(x[last*in:], addend[len(addend)-out:]); !slices.Equal(alone, y[last*out:]) {
			t.Fatalf("%d by %d by %d: a row alone differs", rows, in, out)
		}
	}
}

// Rows that are the weights themselves, or their opposites, give the greatest sums that there can be.
func TestLinearNeverOverflows(t *testing.T) {
	rng := needsOwn(t)
	const in, out = 128, 96
	weights := filled(out*in, func(i int) float64 {
		row, column := i/in, i%in
		switch {
		case column > row+row/2 || row%2 == 0 && column >= in/8: // an eighth alone is spread evenly over the row
			return 0
		case row%3 == 0:
			return 1
		case row%3 == 1:
			return float64(rng.IntN(2)*2 - 1)
		}
		return 1 + rng.Float64()/10
	})
	apply := product(t, compiled.Packed, weights, in, out, 0)
	for _, sign := range []float64{1e9, -1e-9} {
		y := apply(filled(out*in, func(i int) float64 { return sign * float64(weights[i]) }), make([]float32, out))
		for row := range out {
			w := weights[row*in:][:in]
			if ratio := float64(y[row*out+row]) / sign / dot(w, w); !(math.Abs(ratio-1) < 0.04) {
				t.Errorf("row %d times %g: the product is %g times what it should be", row, sign, ratio)
			}
		}
	}
}

func TestTheRuntimesProductNeverSaturates(t *testing.T) {
	loadRuntime(t)
	const in, out = 16, 32
	weights := filled(out*in, func(i int) float64 { return float64(i/in%2*2-1) * float64(min(1, (i%in+1)%(i/in/2+2))) })
	for _, rows := range []int{1, 9} {
		x := filled(rows*in, func(int) float64 { return 255 })
		for i, got := range product(t, compiled.Int8, weights, in, out, 0)(x, []float32{0}) {
			if want := dot(x[:in], weights[i%out*in:]); math.Abs(float64(got)/want-1) > 0.01 {
				t.Errorf("output %d is %g, want %g", i, got, want)
			}
		}
	}
}

func TestLinearsActivations(t *testing.T) {
	needsOwn(t)
	const out = 2001
	inputs := filled(out, func(i int) float64 { return float64(i-out/2) / 100 })
	for i, exact := range []func(float64) float64{
		func(x float64) float64 { return max(x, 0) },
		func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) },
		func(x float64) float64 { return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) },
	} {
		apply := product(t, compiled.Packed, make([]float32, out), 1, out, i+1)
		for j, got := range apply([]float32{0}, inputs) {
			if want := exact(float64(inputs[j])); !(math.Abs(float64(got)-want) < 2e-4) {
				t.Fatalf("activation %d of %g is %g, want %g", i+1, inputs[j], got, want)
			}
		}
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			if got := apply([]float32{float32(bad)}, inputs)[0]; !math.IsNaN(float64(got)) {
				t.Errorf("activation %d hides %g as %g", i+1, bad, got)
			}
		}
	}
}

// checkAttention compares one head's output with attention in float64 over n entries.
func checkAttention(t *testing.T, got, q []float32, n int, entry func(i int) (key, value []float32, bias float32)) {
	t.Helper()
	want, total := make([]float64, len(q)), 0.0
	for i := range n {
		key, value, bias := entry(i)
		weight := math.Exp(attentionScale*dot(q, key) + float64(bias))
		for j := range want {
			want[j] += weight * float64(value[j])
		}
		total += weight
	}
	for j := range want {
		if !(math.Abs(float64(got[j])-want[j]/total) < 0.01) {
			t.Fatalf("of %d entries: output %d is %g, want %g", n, j, got[j], want[j]/total)
		}
	}
}

const attentionScale = 0.25

func attentionAttrs(heads int) []onnx.Attr {
	return []onnx.Attr{onnx.IntAttr("num_heads", int64(heads)), onnx.FloatAttr("scale", attentionScale)}
}

// attend runs Attention on [documents, tokens, width], with any bias.
func attend(t *testing.T, documents, tokens, heads int, q, k, v, bias []float32) []float32 {
	t.Helper()
	var g onnx.Graph
	var values []onnx.Value
	var inputs []Tensor
	y, width := make([]float32, len(q)), len(q)/documents/tokens
	for j, x := range [][]float32{q, k, v} {
		values, inputs = append(values, g.Input(fmt.Sprint(j), onnx.Float, -1, -1, -1)), append(inputs, View(x, documents, tokens, width))
	}
	if bias != nil {
		values, inputs = append(values, g.Input("bias", onnx.Float, -1)), append(inputs, View(bias, len(bias)))
	}
	g.Output(g.OpWith(onnx.Own+"Attention", attentionAttrs(heads), values...))
	must(t, newSession(t, &g, t.TempDir()).Run(t.Context(), inputs, []Tensor{View(y, documents, tokens, width)}))
	return y
}

func TestAttentionOfAnyShape(t *testing.T) {
	rng := needsOwn(t)
	for i, n := range []int{1, 2, 3, 15, 16, 17, 38, 131} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			const documents, heads = 2, 3
			size := 16 * (1 + i%5)
			all := documents * n * heads * size
			q, k, v, bias := normal(rng, all), normal(rng, all), normal(rng, all), make([]float32, heads*(2*n-1))
			var given []float32
			if i%3 > 0 {
				bias = normal(rng, len(bias))
				given = bias
			}
			y := attend(t, documents, n, heads, q, k, v, given)
			for at := range all / size {
				head, token, document := at%heads, at/heads%n, at/heads/n
				checkAttention(t, y[at*size:], q[at*size:][:size], n, func(j int) (_, _ []float32, _ float32) {
					from := ((document*n+j)*heads + head) * size
					return k[from:], v[from:], bias[head*(2*n-1)+j-token+n-1]
				})
			}
		})
	}
}

func TestEveryFormGivesTheSameBits(t *testing.T) {
	rng := needsOwn(t)
	if bestForm() == avx2 {
		t.Skip("this CPU has no AVX-512")
	}
	must(t, defineOperators())
	t.Cleanup(bestForm().use)
	differ := func(work func() []float32) bool {
		avx2.use()
		want := work()
		for f := avx512; f <= bestForm(); f++ {
			if f.use(); !slices.Equal(work(), want) {
				return true
			}
		}
		return false
	}
	for i := range 24 {
		rows, in, out := 1+i%8+8*rng.IntN(1+rng.IntN(40)), 1+rng.IntN(200), 1+rng.IntN(300) // every size of a last tile
		x, addend := normal(rng, rows*in), normal(rng, out*[]int{1, rows}[rng.IntN(2)])
		apply := product(t, compiled.Packed, normal(rng, out*in), in, out, i%4)
		if differ(func() []float32 { return apply(x, addend) }) {
			t.Errorf("a product of %d by %d by %d with activation %d differs", rows, in, out, i%4)
		}

		const heads = 2
		size := 32 * (1 + i%3)
		all := rows * heads * size
		q, k, v, bias := normal(rng, all), normal(rng, all), normal(rng, all), normal(rng, heads*(2*rows-1))
		if differ(func() []float32 { return attend(t, 1, rows, heads, q, k, v, bias) }) {
			t.Errorf("attention among %d tokens with heads of %d differs", rows, size)
		}
	}
}

func TestCachedAttentionStepByStep(t *testing.T) {
	rng := needsOwn(t)
	const rows, heads, capacity = 2, 3, 21
	var g onnx.Graph
	cache := func(name string) onnx.Value { return g.Input(name, onnx.Float, -1, -1, -1, -1) }
	matrix := func(name string) onnx.Value { return g.Input(name, onnx.Float, -1, -1) }
	for _, v := range g.Node(onnx.Own+"CachedAttention", attentionAttrs(heads), 3,
		matrix("q"), cache("keys"), cache("values"), g.Input("ends", onnx.Int32, -1), matrix("k"), matrix("v"), matrix("bias")) {
		g.Output(v)
	}
	session := newSession(t, &g, t.TempDir())
	for _, size := range []int{16, 64, 80} {
		all := rows * heads * size
		dirty := func() Tensor { // two float16 that are not numbers
			return View(slices.Repeat([]float32{math.Float32frombits(0x7fff7fff)}, all*capacity/2), rows, heads, capacity, size/2)
		}
		keys, values, y := dirty(), dirty(), make([]float32, all)
		var ks, vs [][]float32
		for step := range capacity + 1 {
			q, bias := normal(rng, all), normal(rng, rows*heads*capacity)
			ks, vs = append(ks, normal(rng, all)), append(vs, normal(rng, all))
			ends := []int32{int32(step), 0} // the second row starts anew each time
			err := session.Run(t.Context(), []Tensor{
				View(q, rows, heads*size), keys, values, View(ends, rows),
				View(ks[step], rows, heads*size), View(vs[step], rows, heads*size), View(bias, rows*heads, capacity),
			}, []Tensor{View(y, rows, heads*size), keys, values})
			if step == capacity {
				if err == nil {
					t.Error("a step past the capacity is no error")
				}
				break
			}
			must(t, err)
			for at := range rows * heads {
				end := int(ends[at/heads])
				checkAttention(t, y[at*size:], q[at*size:][:size], end+1, func(j int) (_, _ []float32, _ float32) {
					return ks[step-end+j][at*size:], vs[step-end+j][at*size:], bias[at*capacity+j]
				})
			}
		}
	}
}
