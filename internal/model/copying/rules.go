package copying

import (
	"math"
	"slices"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/words"
)

// paper is one on its way through the decoder.
type paper struct {
	source []int32
	rows   []row
	live   []*row
}

// row writes all of a paper's phrases or, under a control code, one of them.
type row struct {
	code   int
	parent int   // its place in the lane's states
	token  int32 // what the decoder reads next

	phrases         [][]Word
	open            []Word // the phrase that it is writing
	done, truncated bool
}

func (p *paper) result() (r Result) {
	for _, row := range p.rows {
		r.Phrases, r.Truncated = append(r.Phrases, row.phrases...), r.Truncated || row.truncated
		if len(row.open) > 0 {
			r.Unfinished = append(r.Unfinished, row.open)
		}
	}
	return r
}

// choice is what the model makes of one row's step.
type choice struct {
	source    []int32
	attention []float32 // to each of the source's words
	scores    []float32 // the probability of each id, with room for the paper's own
}

// mix fills in the scores, and reports whether they are numbers.
func (c choice) mix(generated []float32, gate float32) bool {
	sum := float32(0)
	for id, p := range generated {
		c.scores[id] = gate * p
		sum += p
	}
	clear(c.scores[len(generated):])
	for i, id := range c.source {
		c.scores[id] += (1 - gate) * c.attention[i]
		sum += c.attention[i]
	}
	return !math.IsNaN(float64(sum + gate))
}

// likeliest returns the best of some marks, or the first if they tie.
func (c choice) likeliest(marks ...int32) int32 {
	best := marks[0]
	for _, mark := range marks[1:] {
		if c.scores[mark] > c.scores[best] {
			best = mark
		}
	}
	return best
}

// word returns the likeliest token that is a word, and what it writes: for Unknown, the
// most attended word of the source. Nothing barred is written, and ok is false if that leaves no word.
func (c choice) word(barred []int32) (token int32, w Word, ok bool) {
	w.Probability = -1
	most := float32(-1)
	for i, id := range c.source {
		if c.attention[i] > most && id >= words.First && !slices.Contains(barred, id) {
			most, token, w = c.attention[i], words.Unknown, Word{id, c.scores[words.Unknown]}
		}
	}
	// Ids that the paper has no word for score 0, and must not win if all the others do.
	last := max(int32(len(c.scores)-len(c.source))-1, slices.Max(c.source))
	for id := words.First; id <= last; id++ {
		if p := c.scores[id]; p > w.Probability && !slices.Contains(barred, id) {
			token, w = id, Word{id, p}
		}
	}
	return token, w, w.Probability >= 0
}

// advance takes the likeliest token that the architecture allows here.
func (r *row) advance(net *copier.Config, c choice) {
	switch net.Architecture {
	case copier.ExHiRD:
		r.advanceHierarchy(net, c)
	case copier.SetTrans:
		stop := words.Separator
		if len(r.open) == 0 {
			stop = words.Null
		}
		if len(r.open) == net.MaxPhraseWords || !r.write(c, c.scores[stop], nil) {
			r.close()
			r.done = true
		}
	default:
		if stop := c.likeliest(words.End, words.Separator); !r.write(c, c.scores[stop], nil) {
			r.close()
			r.token, r.done = stop, stop == words.End
		}
	}
}

// advanceHierarchy writes at least one phrase, each of at least one word, and none
// that starts with the same word as one of those in the window before it.
func (r *row) advanceHierarchy(net *copier.Config, c choice) {
	switch {
	case r.token == words.Start && len(r.phrases) == 0:
		r.token = c.likeliest(words.Present, words.Absent)
	case r.token == words.Start:
		r.token = c.likeliest(words.End, words.Present, words.Absent)
		r.truncated = r.token != words.End && len(r.phrases) == net.MaxPhrases
		r.done = r.token == words.End || r.truncated
	case len(r.open) == 0:
		var barred []int32
		for _, phrase := range r.phrases[max(0, len(r.phrases)-net.ExclusionWindow):] {
			barred = append(barred, phrase[0].ID)
		}
		r.done = !r.write(c, -1, barred)
	case len(r.open) == net.MaxPhraseWords || !r.write(c, c.scores[words.Separator], nil):
		r.close()
		r.token = words.Start
	}
}

// write adds a word to the open phrase, if one is likelier than the rival.
func (r *row) write(c choice, rival float32, barred []int32) bool {
	token, w, ok := c.word(barred)
	if !ok || w.Probability <= rival {
		return false
	}
	r.open, r.token = append(r.open, w), words.Below(token, len(c.scores)-len(c.source))
	return true
}

func (r *row) close() {
	if len(r.open) > 0 {
		r.phrases, r.open = append(r.phrases, r.open), nil
	}
}
