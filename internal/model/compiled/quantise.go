package compiled

import (
	"encoding/binary"
	"math"
	"slices"
)

// quantiseInto puts some rows of a matrix [rows, width], from row first on, into its Int8 form.
func quantiseInto(form []byte, rows, width, first int, values []float32) {
	levels := make([]int8, len(values))
	for i, row := range slices.Collect(slices.Chunk(values, width)) {
		scale := quantise(levels[i*width:][:width], row, 0)
		binary.LittleEndian.PutUint32(form[4*(first+i):], math.Float32bits(scale))
	}
	for k := range width {
		column := form[4*rows+k*rows+first:][:len(values)/width]
		for i := range column {
			column[i] = byte(levels[i*width+k])
		}
	}
}

// quantise fills levels so that each, times the scale that it returns, is close to row. That is no less than least.
//
// Without VNNI an x86 multiplies two neighbouring weights by inputs of up to 255
// and adds them in 16 bits, which saturates if the weights add up to more than 128.
// Holding each such pair below that keeps more than the usual 7 bits a weight.
func quantise(levels []int8, row []float32, least float32) (scale float32) {
	var reach float32
	for i, v := range row {
		if i%2 == 1 && abs(v+row[i-1]) > reach {
			reach = abs(v + row[i-1])
		}
		if abs(v) > reach {
			reach = abs(v)
		}
	}
	scale = max(reach/127, least, minScale)
	for i, v := range row {
		levels[i] = int8(math.RoundToEven(float64(v / scale)))
	}
	return scale
}

// minScale stands in for the scale of a row of zeros.
const minScale = 0x1p-60

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
