package compiled

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/model/safetensors"
)

// blockRows is how many rows of a tensor are converted at a time.
const blockRows = 16 * panelRows

// badWeights is a fault of the checkpoint, which no other folder would mend.
type badWeights struct{ error }

// write converts every tensor into its place.
func (p *Plan) write(ctx context.Context, w io.WriterAt, threads int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for _, it := range p.items {
		group.Go(func() error { return it.write(ctx, io.NewOffsetWriter(w, it.Offset)) })
	}
	return group.Wait()
}

func (it item) write(ctx context.Context, w *io.OffsetWriter) error {
	var out []byte
	if it.form == Int8 {
		out = make([]byte, it.Size)
	}
	err := eachBlock(ctx, it.tensor, func(first int, values []float32) (err error) {
		greatest := float32(math.MaxFloat32)
		if it.form == Float16 {
			greatest = maxHalf
		}
		if i := slices.IndexFunc(values, func(v float32) bool { return !(v >= -greatest && v <= greatest) }); i >= 0 {
			return badWeights{fmt.Errorf("tensor %q holds %g, which this precision cannot; use --precision fp32", it.name, values[i])}
		}
		switch it.form {
		case Float32:
			out = out[:0]
			for _, v := range values {
				out = binary.LittleEndian.AppendUint32(out, math.Float32bits(v))
			}
		case Float16:
			out = out[:0]
			for _, v := range values {
				out = binary.LittleEndian.AppendUint16(out, toHalf(v))
			}
		case Packed:
			out = appendPacked(out[:0], int(it.tensor.Shape[1]), values)
		default:
			quantiseInto(out, int(it.tensor.Shape[0]), int(it.tensor.Shape[1]), first, values)
			return nil
		}
		_, err = w.Write(out)
		return err
	})
	if err == nil && it.form == Int8 {
		_, err = w.Write(out)
	}
	return err
}

// eachBlock passes on a tensor's values in order, whole rows at a time, with the number of the first row.
func eachBlock(ctx context.Context, t safetensors.Tensor, visit func(first int, values []float32) error) error {
	f, err := os.Open(t.File)
	if err != nil {
		return badWeights{err}
	}
	defer f.Close()
	width, total, row := int64(2), elements(t.Shape), t.Shape[len(t.Shape)-1]
	if t.DType == "F32" {
		width = 4
	}
	var raw, view []byte
	var values []float32
	if t.Strides != nil {
		view = make([]byte, t.Size)
		_, err = f.ReadAt(view, t.Offset)
	}
	for at := int64(0); at < total && err == nil; at += blockRows * row {
		n := min(blockRows*row, total-at)
		raw = slices.Grow(raw[:0], int(n*width))[:n*width]
		if view != nil {
			for i := range n {
				copy(raw[i*width:][:width], view[width*locate(t, at+i):])
			}
		} else if _, err = f.ReadAt(raw, t.Offset+at*width); err != nil {
			break
		}
		values = appendFloats(values[:0], raw, t.DType)
		if err := errors.Join(ctx.Err(), visit(int(at/row), values)); err != nil {
			return err
		}
	}
	if err != nil {
		return badWeights{fmt.Errorf("reading %s: %w", t.File, err)}
	}
	return nil
}

// locate returns where a view keeps its element number i.
func locate(t safetensors.Tensor, i int64) (at int64) {
	for axis, size := range slices.Backward(t.Shape) {
		at, i = at+i%size*t.Strides[axis], i/size
	}
	return at
}

func appendFloats(values []float32, raw []byte, dtype string) []float32 {
	switch dtype {
	case "F32":
		for ; len(raw) >= 4; raw = raw[4:] {
			values = append(values, math.Float32frombits(binary.LittleEndian.Uint32(raw)))
		}
	case "BF16":
		for ; len(raw) >= 2; raw = raw[2:] {
			values = append(values, math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw))<<16))
		}
	default:
		for ; len(raw) >= 2; raw = raw[2:] {
			values = append(values, fromHalf(binary.LittleEndian.Uint16(raw)))
		}
	}
	return values
}

const maxHalf = 65504

// toHalf rounds v, which must be in range, to the nearest float16.
func toHalf(v float32) uint16 {
	bits := math.Float32bits(v)
	sign, size := uint16(bits>>16)&0x8000, bits&^(1<<31)
	if size < math.Float32bits(0x1p-14) { // a multiple of the least float16
		return sign | uint16(math.RoundToEven(float64(math.Float32frombits(size))*0x1p24))
	}
	size += 0xfff + size>>13&1 // ties go to the even one
	return sign | uint16(size>>13-(127-15)<<10)
}

func fromHalf(h uint16) float32 {
	sign, size := uint32(h&0x8000)<<16, uint32(h&0x7fff)
	switch size >> 10 {
	case 0:
		size = math.Float32bits(float32(size) * 0x1p-24)
	case 31:
		size = size<<13 | 0xff<<23
	default:
		size = (size + (127-15)<<10) << 13
	}
	return math.Float32frombits(sign | size)
}
