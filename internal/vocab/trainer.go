package vocab

import (
	"cmp"
	"container/heap"
	"strings"
)

// trainer holds the corpus as words of symbols, and an exact count of every
// adjacent pair. A merge visits only the words that hold its pair.
type trainer struct {
	symbols []symbol
	words   []word
	text    []int32 // the symbols of every word, end to end
	pairs   map[uint64]*pair
	fresh   []*pair // made since the last call of best, and not queued yet
	queue   queue
}

type symbol struct {
	text  string // with its space spelled as in the files
	chars int
}

type word struct {
	start, length uint32 // in text
	count         int64
}

type pair struct {
	left, right int32
	count       int64
	words       []int32 // those that hold the pair, or once did
}

func pairKey(left, right int32) uint64 { return uint64(left)<<32 | uint64(right) }

func newTrainer(c *Counts, chars []rune) *trainer {
	t := &trainer{
		words: make([]word, 0, c.used),
		text:  make([]int32, 0, len(c.letters)),
		pairs: make(map[uint64]*pair),
	}
	t.queue.trainer = t
	ids := make(map[rune]int32, len(chars))
	for i, r := range chars {
		ids[r] = int32(i)
		t.symbols = append(t.symbols, symbol{spell(r), 1})
	}
	for letters, count := range c.all {
		start := len(t.text)
		for i, r := range letters {
			if t.text = append(t.text, ids[r]); i > 0 {
				t.gain(t.text[len(t.text)-2], t.text[len(t.text)-1], int32(len(t.words)), count)
			}
		}
		t.words = append(t.words, word{uint32(start), uint32(len(t.text) - start), count})
	}
	return t
}

func spell(r rune) string {
	if r == ' ' {
		return metaspace
	}
	return string(r)
}

// gain counts a pair in word w, unless it would make too long a piece.
func (t *trainer) gain(left, right, w int32, count int64) {
	if t.symbols[left].chars+t.symbols[right].chars > maxPieceChars {
		return
	}
	p := t.pairs[pairKey(left, right)]
	if p == nil {
		p = &pair{left: left, right: right}
		t.pairs[pairKey(left, right)] = p
		t.fresh = append(t.fresh, p)
	}
	p.count += count
	if len(p.words) == 0 || p.words[len(p.words)-1] != w {
		p.words = append(p.words, w)
	}
}

func (t *trainer) lose(left, right int32, count int64) {
	if p := t.pairs[pairKey(left, right)]; p != nil {
		if p.count -= count; p.count == 0 {
			p.words = nil
			delete(t.pairs, pairKey(left, right))
		}
	}
}

// merge makes a new symbol of p, and puts it in wherever p stands.
func (t *trainer) merge(p *pair) {
	left, right := t.symbols[p.left], t.symbols[p.right]
	joined := int32(len(t.symbols))
	t.symbols = append(t.symbols, symbol{left.text + right.text, left.chars + right.chars})
	delete(t.pairs, pairKey(p.left, p.right))
	for _, w := range p.words {
		t.mergeWord(w, p.left, p.right, joined)
	}
	p.words = nil
}

func (t *trainer) mergeWord(w, left, right, joined int32) {
	word := &t.words[w]
	symbols := t.text[word.start:][:word.length]
	n := 0
	for i := 0; i < len(symbols); i, n = i+1, n+1 {
		if symbols[i] != left || i+1 == len(symbols) || symbols[i+1] != right {
			symbols[n] = symbols[i]
			continue
		}
		if n > 0 {
			t.lose(symbols[n-1], left, word.count)
			t.gain(symbols[n-1], joined, w, word.count)
		}
		if i++; i+1 < len(symbols) {
			t.lose(right, symbols[i+1], word.count)
			t.gain(joined, symbols[i+1], w, word.count)
		}
		symbols[n] = joined
	}
	word.length = uint32(n)
}

// best takes the next pair to merge off the queue, or returns nil if none is
// left. A pair's count only falls once it is queued, so the queue is put right
// lazily, when a stale entry reaches the top.
func (t *trainer) best() *pair {
	q := &t.queue
	for _, p := range t.fresh {
		if p.count > 0 {
			heap.Push(q, candidate{p, p.count})
		}
	}
	t.fresh = t.fresh[:0]
	for q.Len() > 0 {
		switch top := &q.items[0]; top.pair.count {
		case top.count:
			return heap.Pop(q).(candidate).pair
		case 0:
			heap.Pop(q)
		default:
			top.count = top.pair.count
			heap.Fix(q, 0)
		}
	}
	return nil
}

// queue orders pairs as SentencePiece does: the most frequent, then the
// shortest, then the least in byte order.
type queue struct {
	trainer *trainer
	items   []candidate
}

type candidate struct {
	pair  *pair
	count int64 // when it was last placed
}

func (q *queue) Less(i, j int) bool {
	a, b := q.items[i], q.items[j]
	if a.count != b.count {
		return a.count > b.count
	}
	symbols := q.trainer.symbols
	aLeft, aRight, bLeft, bRight := symbols[a.pair.left], symbols[a.pair.right], symbols[b.pair.left], symbols[b.pair.right]
	if order := cmp.Compare(aLeft.chars+aRight.chars, bLeft.chars+bRight.chars); order != 0 {
		return order < 0
	}
	return strings.Compare(aLeft.text+aRight.text, bLeft.text+bRight.text) < 0
}

func (q *queue) Len() int      { return len(q.items) }
func (q *queue) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue) Push(item any) { q.items = append(q.items, item.(candidate)) }

func (q *queue) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last
}
