package feed

import (
	"slices"

	"paperpipe/internal/model/tagging"
)

// NoLabel marks a position that takes no part in the loss, as PyTorch's ignore_index does.
const NoLabel = int32(tagging.Ignore)

// Batch is a micro-batch: the rows of one forward pass.
type Batch struct {
	Step    int64
	Part    int  // its number within the step, over all ranks
	Last    bool // whether it is this rank's last of the step
	Rows    int
	Tensors []*Tensor
}

// Tensor is a matrix with a row for each row of the batch.
type Tensor struct {
	Name   string
	Width  int
	Values []int32

	padding int32
	ragged  []int32 // the rows so far, end to end
	ends    []int
}

func (t *Tensor) add(values ...int32) { t.ragged = append(t.ragged, values...) }

func (t *Tensor) repeat(value int32, n int) {
	for range n {
		t.ragged = append(t.ragged, value)
	}
}

func (t *Tensor) count(from, n int) {
	for i := range n {
		t.ragged = append(t.ragged, int32(from+i))
	}
}

// pad makes each tensor as wide as its longest row.
func (b *Batch) pad() *Batch {
	for _, t := range b.Tensors {
		t.Width, t.Values = 0, t.Values[:0]
		from := 0
		for _, end := range t.ends {
			t.Width, from = max(t.Width, end-from), end
		}
		from = 0
		for _, end := range t.ends {
			t.Values = append(t.Values, t.ragged[from:end]...)
			for range t.Width - (end - from) {
				t.Values = append(t.Values, t.padding)
			}
			from = end
		}
	}
	return b
}

// maker turns stored rows into an objective's tensors.
type maker struct {
	Options
	*noiser
	batch *Batch

	input, labels                *Tensor
	attention, decoder           *Tensor
	segments, positions, visible *Tensor
	copies, slots                *Tensor
}

func newMaker(marks Marks, o Options) maker {
	m := maker{Options: o, noiser: newNoiser(o.Noise, &marks), batch: &Batch{}}
	tensor := func(name string, padding int32) *Tensor {
		t := &Tensor{Name: name, padding: padding}
		m.batch.Tensors = append(m.batch.Tensors, t)
		return t
	}
	m.input = tensor("input_ids", marks.Pad)
	if o.Objective == Masked {
		m.segments, m.positions, m.visible = tensor("token_type_ids", 0), tensor("position_ids", 0), tensor("visible", 0)
	} else {
		m.attention = tensor("attention_mask", 0)
	}
	if o.Objective.Copies() {
		m.copies = tensor("copy_ids", marks.Pad)
	}
	if o.Objective == Set {
		m.slots, m.positions = tensor("slot_ids", 0), tensor("position_ids", 0)
	}
	if o.Objective == Infill || o.Objective == Seq2Seq || o.Objective.Copies() {
		m.decoder = tensor("decoder_input_ids", marks.Pad)
	}
	m.labels = tensor("labels", NoLabel)
	return m
}

func (m *maker) start(step int64, part int, last bool) *Batch {
	b := m.batch
	b.Step, b.Part, b.Last, b.Rows = step, part, last, 0
	for _, t := range b.Tensors {
		t.ragged, t.ends = t.ragged[:0], t.ends[:0]
	}
	return b
}

// add appends a row. Its noise depends on the seed, the epoch and the row alone.
func (m *maker) add(epoch, row int64, first, second []int32) {
	m.source.Seed(mix(m.Seed, uint64(epoch)), mix(uint64(row)))
	before := len(m.input.ragged)
	switch m.Objective {
	case Infill:
		m.addInfilled(first)
	case Seq2Seq:
		m.input.add(m.marks.cut(first, m.MaxSource)...)
		m.addTarget(m.marks.cut(second, m.MaxTarget))
	case Tagging:
		m.input.add(m.marks.cut(first, m.MaxSource)...)
		m.labels.add(m.marks.cut(second, m.MaxSource)...)
	case Masked:
		m.addShadowed(m.marks.cut(first, m.MaxSource), m.marks.cut(second[len(m.marks.Start):], m.MaxTarget))
	case Copy, Hierarchy, Set:
		m.addCopying(first, second)
	}
	if m.attention != nil {
		m.attention.repeat(1, len(m.input.ragged)-before)
	}
	m.batch.Rows++
	for _, t := range m.batch.Tensors {
		t.ends = append(t.ends, len(t.ragged))
	}
}

// filler appends a row that teaches nothing.
func (m *maker) filler() {
	empty := slices.Concat(m.marks.Start, m.marks.End)
	m.add(0, 0, empty, empty)
	for i := range m.labels.ragged {
		m.labels.ragged[i] = NoLabel
	}
}

func (m *maker) addInfilled(row []int32) {
	before := len(m.input.ragged)
	m.input.add(m.marks.Start...)
	m.input.ragged = m.infill(m.input.ragged, row[len(m.marks.Start):len(row)-len(m.marks.End)])
	m.input.add(m.marks.End...)
	// Insertions alone can make a row longer than it was.
	m.input.ragged = m.input.ragged[:before+len(m.marks.cut(m.input.ragged[before:], m.MaxSource))]
	m.addTarget(row)
}

// addTarget shifts a target by one for the decoder. BERT's opens with the decoder's start already.
func (m *maker) addTarget(target []int32) {
	if len(m.marks.Start) > 0 && target[0] == m.marks.DecoderStart {
		target = target[1:]
	}
	m.decoder.add(m.marks.DecoderStart)
	m.decoder.add(target[:len(target)-1]...)
	m.labels.add(target...)
}

// addShadowed lays out the source, the target, and a noised copy of the target
// that has the target's positions. Each token may see itself and the first
// `visible` tokens: the source sees the source, and the others also the target before them.
func (m *maker) addShadowed(source, target []int32) {
	s, t := len(source), len(target)
	m.input.add(source...)
	m.input.add(target...)
	m.input.ragged = m.shadow(m.input.ragged, target)
	m.segments.repeat(0, s)
	m.segments.repeat(1, 2*t)
	m.positions.count(0, s+t)
	m.positions.count(s, t)
	m.visible.repeat(int32(s), s)
	m.visible.count(s, t)
	m.visible.count(s, t)
	m.labels.repeat(NoLabel, s+t)
	m.labels.add(target...)
}
