package decode

import (
	"slices"

	"paperpipe/internal/model/ort"
)

// tensors lays out the decoder's inputs and outputs, as network.Seq2Seq describes them.
func (l *lane) tensors() (inputs, outputs []ort.Tensor) {
	if l.masked {
		return l.maskedTensors()
	}
	n := len(l.rows)
	tokens, positions, sourceEnds := make([]int64, n), make([]int32, n), make([]int32, n)
	for i, r := range l.rows {
		positions[i], sourceEnds[i] = int32(len(r.tokens)-1), int32(len(r.source)-1)
		tokens[i] = int64(r.tokens[positions[i]])
	}
	inputs = []ort.Tensor{
		ort.View(tokens, n),
		ort.View(positions, n), ort.View([]int32{slices.Max(positions) + 1}, 1),
		ort.View(sourceEnds, n), ort.View([]int32{slices.Max(sourceEnds) + 1}, 1),
	}
	outputs = l.scores()
	for part := range l.shape.Parts {
		self, cross := l.self.view(part, n), l.cross.view(part, n)
		inputs = append(inputs, self, cross, ort.View(l.last.parts[part], n, 1, l.shape.Width()))
		outputs = append(outputs, self, cross)
	}
	return inputs, outputs
}

// maskedTensors does the same as network.BuildMasked describes them.
func (l *lane) maskedTensors() (inputs, outputs []ort.Tensor) {
	n := len(l.rows)
	tokens, positions := make([]int64, 2*n), make([]int32, 2*n)
	for i, r := range l.rows {
		written := len(r.tokens) - 1
		// Before the first token is written, a second mask stands in for it, in the first one's place.
		tokens[i], positions[i] = int64(r.tokens[written]), int32(len(r.source)+max(written-1, 0))
		tokens[n+i], positions[n+i] = int64(l.rules.Start), int32(len(r.source)+written)
	}
	inputs = []ort.Tensor{ort.View(tokens, 2*n), ort.View(positions, 2*n), ort.View([]int32{slices.Max(positions) + 1}, 1)}
	outputs = l.scores()
	for part := range l.shape.Parts {
		cache := l.cross.view(part, n)
		inputs, outputs = append(inputs, cache), append(outputs, cache, cache)
	}
	return inputs, outputs
}

func (l *lane) scores() []ort.Tensor {
	return []ort.Tensor{ort.View(l.logits, len(l.rows), l.shape.Vocab), ort.View(l.logProbs, len(l.rows), l.shape.Vocab)}
}
