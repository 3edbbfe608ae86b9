package network

import (
	"fmt"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/words"
)

// recurrent is what CatSeq and ExHiRD share. Each paper has one row, and its memory one head.
type recurrent struct{ copier.Config }

// read runs the bidirectional GRUs. It returns the last layer, and that layer's final states side by side.
func (m recurrent) read(b *builder, in documents) (memory, last onnx.Value) {
	x, inputs, half := wordVectors(b, m.Config, in.ids), m.Embedding, m.Width/2
	for layer := range m.EncoderLayers {
		// both stacks a tensor of the two directions. PyTorch's gates are reset, update, new; ONNX swaps the first two.
		both := func(name string, dims ...int) onnx.Value {
			var sides []onnx.Value
			for _, side := range []string{"ahead", "back"} {
				gates := b.reshape(b.weight(fmt.Sprintf("encoder.%d.%s.%s_l0", layer, side, name), dims...), 3, -1)
				sides = append(sides, b.Op("Gather", gates, b.Ints(1, 0, 2)))
			}
			return b.reshape(joined(b, 0, sides...), 2, -1)
		}
		attrs := []onnx.Attr{
			onnx.StringAttr("direction", "bidirectional"), onnx.IntAttr("hidden_size", int64(half)), onnx.IntAttr("linear_before_reset", 1),
		}
		out := b.Node("GRU", attrs, 2, b.reshape(x, 0, 1, -1),
			b.reshape(both("weight_ih", 3*half, inputs), 2, -1, int64(inputs)), b.reshape(both("weight_hh", 3*half, half), 2, -1, int64(half)),
			joined(b, 1, both("bias_ih", 3*half), both("bias_hh", 3*half)))
		x, last, inputs = b.reshape(out[0], 0, -1), b.reshape(out[1], 1, -1), m.Width
	}
	return x, last
}

// cell is one step of a GRU whose tensors' names end in suffix.
func (m recurrent) cell(b *builder, x, state onnx.Value, name, suffix string, inputs int) onnx.Value {
	gates := func(x onnx.Value, kind string, inputs int) []onnx.Value {
		all := b.project(x, name+".weight_"+kind+suffix, inputs, 3*m.Width, b.weight(name+".bias_"+kind+suffix, 3*m.Width))
		return b.Node("Split", []onnx.Attr{onnx.IntAttr("axis", 1), onnx.IntAttr("num_outputs", 3)}, 3, all)
	}
	read, kept := gates(x, "ih", inputs), gates(state, "hh", m.Width)
	reset, update := b.Op("Sigmoid", b.Op("Add", read[0], kept[0])), b.Op("Sigmoid", b.Op("Add", read[1], kept[1]))
	fresh := b.Op("Tanh", b.Op("Add", read[2], b.Op("Mul", reset, kept[2])))
	return b.Op("Add", fresh, b.Op("Mul", update, b.Op("Sub", state, fresh)))
}

// attend turns scores of shape [rows, 1, 1, words] into attention, and the mean of the memory under it.
func (m recurrent) attend(b *builder, s *copyStep, scores onnx.Value) (attention, context onnx.Value) {
	attention = b.Op("Softmax", b.Op("Add", scores, s.padding))
	return b.reshape(attention, 0, -1), b.reshape(b.Op("MatMul", attention, s.memory[0]), 0, -1)
}

func (m recurrent) output(b *builder, x onnx.Value) onnx.Value {
	return b.logits(x, "output.weight", m.Width, m.Vocab, b.weight("output.bias", m.Vocab))
}

// catSeq has the encoder's last layer and its keys as memory, and one state.
type catSeq struct{ recurrent }

func (m catSeq) encode(b *builder, in documents) []onnx.Value {
	memory, last := m.read(b, in)
	keys := b.project(memory, "key.weight", m.Width, m.Width, "")
	return []onnx.Value{b.reshape(memory, 1, -1, int64(m.Width)), b.reshape(keys, 1, -1, int64(m.Width)), last}
}

func (m catSeq) decode(b *builder, s *copyStep) (logits, attention, gate onnx.Value) {
	read := wordVectors(b, m.Config, s.tokens)
	s.states[0] = m.cell(b, read, s.states[0], "decoder", "_l0", m.Embedding)
	pairs := b.Op("Tanh", b.Op("Add", s.memory[1], b.reshape(b.linear(s.states[0], "query", m.Width, m.Width), 0, 1, 1, -1)))
	attention, context := m.attend(b, s, dotted(b, b.weight("score.weight", 1, m.Width), pairs, 1))
	both := joined(b, 1, context, s.states[0])
	logits = m.output(b, b.linear(both, "merge", 2*m.Width, m.Width))
	return logits, attention, copyGate(b, joined(b, 1, both, read), 2*m.Width+m.Embedding)
}

// exHiRD has three states: the phrase's, the word's, and the last step's output.
type exHiRD struct{ recurrent }

func (m exHiRD) encode(b *builder, in documents) []onnx.Value {
	memory, last := m.read(b, in)
	return []onnx.Value{b.reshape(memory, 1, -1, int64(m.Width)), last, b.Op("Identity", last), b.Op("Mul", last, b.Float(0))}
}

func (m exHiRD) decode(b *builder, s *copyStep) (logits, attention, gate onnx.Value) {
	phrase, word, fed := s.states[0], s.states[1], s.states[2]
	opens := b.reshape(b.Op("Equal", s.tokens, b.Int(int64(words.Start))), -1, 1)
	phrase = b.Op("Where", opens, m.cell(b, fed, phrase, "phrase_cell", "", m.Width), phrase)
	read := joined(b, 1, wordVectors(b, m.Config, s.tokens), b.Op("Where", opens, b.Float(0), fed))
	word = m.cell(b, read, b.Op("Where", opens, phrase, word), "word_cell", "", m.Embedding+m.Width)
	// Adding the queries multiplies the word's attention by the phrase's.
	query := b.Op("Add", b.project(phrase, "phrase_query.weight", m.Width, m.Width, ""), b.project(word, "word_query.weight", m.Width, m.Width, ""))
	attention, context := m.attend(b, s, dotted(b, b.reshape(query, 0, 1, 1, -1), s.memory[0], 1))
	fed = b.Op("Tanh", b.project(joined(b, 1, context, word), "merge.weight", 2*m.Width, m.Width, ""))
	s.states = []onnx.Value{phrase, word, fed}
	return m.output(b, fed), attention, copyGate(b, fed, m.Width)
}
