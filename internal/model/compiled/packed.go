package compiled

import (
	"encoding/binary"
	"math"
	"slices"
)

// The Packed form, which ort/product.h reads and explains, is a panel for
// each 16 rows: their scales in float32, where their whole sums start in int32, and then a group for each 64 columns.
// A group is where each row's two sums start, in int16, and then, for each four
// columns, those of each row. The matrix is first padded with zeros, and each row is spread.
const (
	panelRows    = 16
	groupColumns = 64
	headBytes    = 8 * panelRows
	groupBytes   = (4 + groupColumns) * panelRows
	// maxLength bounds the weights of one sum. Rounding can lengthen 32 of them by less than 3.
	maxLength = 182 - 3
)

func panelBytes(width int64) int64 {
	return headBytes + (width+groupColumns-1)/groupColumns*groupBytes
}

// appendPacked appends the panels of some rows.
func appendPacked(form []byte, width int, values []float32) []byte {
	size := int(panelBytes(int64(width)))
	levels := make([]int8, (width+groupColumns-1)/groupColumns*groupColumns)
	padded := make([]float32, len(levels))
	for rows := range slices.Chunk(values, panelRows*width) {
		form = append(form, make([]byte, size)...)
		panel := form[len(form)-size:]
		for i, row := range slices.Collect(slices.Chunk(rows, width)) {
			clear(padded[copy(padded, row):])
			spread(padded)
			scale := quantise(levels, padded, longestSum(padded)/maxLength)
			binary.LittleEndian.PutUint32(panel[4*i:], math.Float32bits(scale))
			var start int32
			for _, level := range levels {
				start -= 128 * int32(level)
			}
			binary.LittleEndian.PutUint32(panel[4*(panelRows+i):], uint32(start))
			for g := 0; g*groupColumns < width; g++ {
				packGroup(panel[headBytes+g*groupBytes+4*i:], levels[g*groupColumns:][:groupColumns])
			}
		}
	}
	return form
}

// spread multiplies the eight eighths of a row by the inverse of the Hadamard matrix that the inputs get.
func spread(row []float32) {
	for half := len(row) / 8; half < len(row); half *= 2 {
		for pair := range slices.Chunk(row, 2*half) {
			for i, b := range pair[half:] {
				pair[i], pair[half+i] = pair[i]/2+b/2, pair[i]/2-b/2
			}
		}
	}
}

// packGroup writes one row's part of a group, which begins at to.
func packGroup(to []byte, levels []int8) {
	var starts [2]int16
	for k := 0; k < groupColumns; k += 4 {
		four, at := levels[k:k+4], to[(4+k)*panelRows:][:4]
		at[0], at[1], at[2], at[3] = byte(four[0]), byte(four[1]), byte(four[2]), byte(four[3])
		starts[0] -= 128 * (int16(four[0]) + int16(four[1]))
		starts[1] -= 128 * (int16(four[2]) + int16(four[3]))
	}
	binary.LittleEndian.PutUint16(to, uint16(starts[0]))
	binary.LittleEndian.PutUint16(to[2:], uint16(starts[1]))
}

// longestSum returns the greatest length of the weights that meet in one sum: in a group, every other pair.
func longestSum(row []float32) float32 {
	longest := 0.0
	for group := range slices.Chunk(row, groupColumns) {
		var squares [2]float64
		for k, v := range group {
			squares[k>>1&1] += float64(v) * float64(v)
		}
		longest = max(longest, squares[0], squares[1])
	}
	return float32(math.Sqrt(longest))
}
