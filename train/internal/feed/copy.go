package feed

import (
	"slices"

	"paperpipe/internal/model/words"
)

// Copies reports whether an objective is one of those for shards of whole words.
func (o Objective) Copies() bool { return o == Copy || o == Hierarchy || o == Set }

func wordMarks(v *words.Vocabulary) Marks {
	return Marks{
		Start: []int32{}, End: []int32{words.End}, Pad: words.Pad, Mask: -1, DecoderStart: words.Start, Size: v.Size(),
		Unknown: words.Unknown, Null: words.Null,
	}
}

// addCopying lays out a row of example.WordMaker's.
func (m *maker) addCopying(source, target []int32) {
	source = m.marks.cut(source, m.MaxSource)
	m.copies.add(source...)
	for _, id := range source {
		m.input.add(words.Below(id, m.marks.Size))
	}
	// A paper's own words are numbered as they come, so those that were cut off have the last numbers.
	reach := max(m.marks.Size, int(slices.Max(source))+1)
	var phrases [][]int32 // each after its mark
	for i, id := range target {
		target[i] = words.Below(id, reach)
		if last := len(phrases) - 1; id == words.Present || id == words.Absent {
			phrases = append(phrases, target[i:i+1])
		} else if last >= 0 {
			phrases[last] = phrases[last][:len(phrases[last])+1]
		}
	}
	if m.Objective != Copy {
		phrases = slices.DeleteFunc(phrases, func(p []int32) bool { return len(p)-1 > m.MaxPhraseWords })
	}
	switch m.Objective {
	case Copy:
		m.addSequence(phrases)
	case Hierarchy:
		m.addHierarchy(phrases[:min(len(phrases), m.MaxPhrases)])
	default:
		m.addSet(phrases)
	}
}

// write adds labels, for which the decoder reads its start and then each label but the last.
func (m *maker) write(labels ...int32) {
	m.labels.add(labels...)
	m.decoder.add(m.marks.DecoderStart)
	for _, id := range labels[:len(labels)-1] {
		m.decoder.add(words.Below(id, m.marks.Size))
	}
}

// addSequence writes the phrases that fit, with separators between them.
func (m *maker) addSequence(phrases [][]int32) {
	var labels []int32
	for _, p := range phrases {
		if len(labels)+len(p) > m.MaxTarget {
			break
		}
		labels = append(append(labels, p[1:]...), words.Separator)
	}
	m.write(append(labels[:max(0, len(labels)-1)], words.End)...)
}

// addHierarchy starts the decoder anew for each phrase, and once more for the end.
func (m *maker) addHierarchy(phrases [][]int32) {
	room := m.MaxTarget - 1
	for _, p := range phrases {
		if room -= len(p) + 1; room < 0 {
			break
		}
		m.write(slices.Concat(p, []int32{words.Separator})...)
	}
	m.write(words.End)
}

// addSet gives the first half of the slots to the present phrases, and the second to the absent
// ones. They are sorted by their ids, so that their order in the gold has no say in which find room.
func (m *maker) addSet(phrases [][]int32) {
	slices.SortFunc(phrases, slices.Compare)
	half := m.MaxPhrases / 2
	for i, mark := range []int32{words.Present, words.Absent} {
		kind := slices.DeleteFunc(slices.Clone(phrases), func(p []int32) bool { return p[0] != mark })
		for slot := range half {
			labels := []int32{words.Null}
			if slot < len(kind) {
				labels = slices.Concat(kind[slot][1:], []int32{words.Separator})
			}
			m.write(labels...)
			m.slots.repeat(int32(i*half+slot), len(labels))
			m.positions.count(0, len(labels))
		}
	}
}
