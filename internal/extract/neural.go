package extract

import (
	"paperpipe/internal/extract/selector"
	"paperpipe/internal/model"
	"paperpipe/internal/model/tagging"
)

// NeuralOutput is a neural model's output as a selector reads it.
func NeuralOutput(output model.Output) selector.Neural {
	o := selector.Neural{Phrases: output.Phrases}
	if t := output.Tagged; t != nil {
		o.Words = make([]selector.Word, len(t.Words))
		for i, p := range t.Probabilities {
			o.Words[i] = selector.Word{Text: t.Words[i].Text, Begin: float32(p[tagging.Begin]), Inside: float32(p[tagging.Inside])}
		}
	}
	return o
}
