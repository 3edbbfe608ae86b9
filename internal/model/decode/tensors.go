package decode

import (
	"slices"

	"paperpipe/internal/model/ort"
)

// latest returns the decoder's first two inputs, as network.Seq2Seq and network.BuildMasked
// describe them. A row that is done takes its first step again.
func (d *Decoder) latest(rows []*row) (tokens []int64, positions []int32) {
	n := len(rows)
	tokens, positions = make([]int64, 2*n), make([]int32, 2*n)
	for i, r := range rows {
		written := len(r.tokens) - 1
		if r.done {
			written = 0
		}
		tokens[i], positions[i] = int64(r.tokens[written]), int32(written)
		if d.net.Masked {
			// Before the first token is written, a second mask stands in for it, in the first one's place.
			positions[i] = int32(len(r.source) + max(written-1, 0))
			tokens[n+i], positions[n+i] = int64(d.rules.Start), int32(len(r.source)+written)
		}
	}
	if d.net.Masked {
		return tokens, positions
	}
	return tokens[:n], positions[:n]
}

func sourceEnds(rows []*row) []int32 {
	ends := make([]int32, len(rows))
	for i, r := range rows {
		ends[i] = int32(len(r.source) - 1)
	}
	return ends
}

// tensors lays out the decoder's inputs and outputs.
func (l *lane) tensors() (inputs, outputs []ort.Tensor) {
	n := len(l.rows)
	longest := func(ends []int32) ort.Tensor { return ort.View([]int32{slices.Max(ends) + 1}, 1) }
	tokens, positions := l.latest(l.rows)
	inputs = []ort.Tensor{ort.View(tokens, len(tokens)), ort.View(positions, len(tokens)), longest(positions)}
	if !l.net.Masked {
		ends := sourceEnds(l.rows)
		inputs = append(inputs, ort.View(ends, n), longest(ends))
	}
	watched, outputs := l.chooser.tensors(l.rows)
	for part := range l.net.Parts {
		if cross := l.cross.view(part, n); l.net.Masked {
			inputs, outputs = append(inputs, cross), append(outputs, cross, cross)
		} else {
			self := l.self.view(part, n)
			inputs, outputs = append(inputs, self, cross), append(outputs, self, cross)
			if !l.net.Halved {
				inputs = append(inputs, ort.View(l.last.parts[part], n, 1, l.net.Width()))
			}
		}
	}
	return append(inputs, watched), outputs
}
