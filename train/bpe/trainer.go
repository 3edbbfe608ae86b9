package bpe

import "unicode/utf8"

// trainer holds the corpus as words of symbols, and an exact count of every
// adjacent pair. A merge visits only the places where its pair stands.
//
// Each symbol in the text knows the pair that it starts, and the pairs that one
// merge makes all hold its new symbol. So no pair is ever looked up by hashing.
type trainer struct {
	symbols []symbol
	cells   []cell    // the characters of every word, end to end
	counts  []int64   // of each word
	pairs   []pair    // the first stands for no pair
	places  [][]int32 // cells, in a run for each pair: of the characters' pairs, and then of those that each merge made
	queue   []candidate

	// Of the pairs that the merge in hand has made, by their other symbol. Older entries are stale.
	before, after []int32
	made          []int32 // cells whose pair is new; one may be there twice
	settled       int32   // the pairs before this one are queued, and have their places
}

type symbol struct {
	text  string // with its space spelled as in the files
	chars int32
}

// A symbol in a word has the cell of its first character. Which symbol it is follows from its pairs.
type cell struct {
	pair int32 // with the next symbol
	word int32
	// How far away the symbols on either side are; zero at the ends of the word.
	prev, next uint8
}

type pair struct {
	count       int64
	left, right int32
	start, end  int32 // in its list of places; some may have gone to other pairs since
}

func newTrainer(c *Counts, chars []rune) *trainer {
	t := &trainer{
		cells: make([]cell, 0, utf8.RuneCount(c.letters)), counts: make([]int64, 0, c.used),
		pairs: make([]pair, 1, 1+2*c.used), settled: 1,
	}
	var ascii [utf8.RuneSelf]int32
	others := make(map[rune]int32, len(chars))
	for i, r := range chars {
		if others[r] = int32(i); r < utf8.RuneSelf {
			ascii[r] = int32(i)
		}
		t.addSymbol(symbol{spell(r), 1})
	}
	// The characters come by falling count, so a small square holds nearly all their pairs.
	const common = 128
	commonPairs, rarePairs := new([common][common]int32), map[[2]int32]*int32{}
	for letters, count := range c.all {
		word, last := int32(len(t.counts)), int32(0)
		t.counts = append(t.counts, count)
		for i, r := range letters {
			id := ascii[r%utf8.RuneSelf]
			if r >= utf8.RuneSelf {
				id = others[r]
			}
			at, left := int32(len(t.cells)), last
			if t.cells, last = append(t.cells, cell{word: word}), id; i == 0 {
				continue
			}
			t.cells[at-1].next, t.cells[at].prev = 1, 1
			known := &commonPairs[left%common][id%common]
			if max(left, id) >= common {
				if known = rarePairs[[2]int32{left, id}]; known == nil {
					known = new(int32)
					rarePairs[[2]int32{left, id}] = known
				}
			}
			t.gain(at-1, known, left, id, count)
		}
	}
	t.settle(len(t.cells), func(i int) int32 { return int32(i) })
	return t
}

func spell(r rune) string {
	if r == ' ' {
		return metaspace
	}
	return string(r)
}

func (t *trainer) addSymbol(s symbol) int32 {
	t.symbols, t.before, t.after = append(t.symbols, s), append(t.before, 0), append(t.after, 0)
	return int32(len(t.symbols) - 1)
}

// gain counts the pair that now starts at a cell. known is where its number is
// kept, once it has one. A pair that would make too long a piece is no pair.
func (t *trainer) gain(at int32, known *int32, left, right int32, count int64) {
	if *known < t.settled {
		if t.symbols[left].chars+t.symbols[right].chars > maxPieceChars {
			t.cells[at].pair = 0
			return
		}
		*known = int32(len(t.pairs))
		t.pairs = append(t.pairs, pair{left: left, right: right})
	}
	t.pairs[*known].count += count
	t.cells[at].pair = *known
}

// merge makes a new symbol of a pair, and puts it in wherever that stands. A pair's
// places run from left to right within a word, which settles overlaps such as "aaa".
func (t *trainer) merge(id int32) {
	p := t.pairs[id]
	left, right := t.symbols[p.left], t.symbols[p.right]
	joined := t.addSymbol(symbol{left.text + right.text, left.chars + right.chars})
	// The later of its symbols made the pair.
	places := t.places[max(0, len(t.places)-int(joined-max(p.left, p.right)))]
	t.made = t.made[:0]
	for _, at := range places[p.start:p.end] {
		c := &t.cells[at]
		if c.pair != id {
			continue
		}
		count, gone := t.counts[c.word], &t.cells[at+int32(c.next)]
		// Where there was no pair, for want of a neighbour or of room, there is none now.
		if from := at - int32(c.prev); from != at && t.cells[from].pair != 0 {
			lost := &t.pairs[t.cells[from].pair]
			lost.count -= count
			t.gain(from, &t.before[lost.left], lost.left, joined, count)
			t.made = append(t.made, from)
		}
		if c.pair = 0; gone.pair != 0 {
			lost := &t.pairs[gone.pair]
			lost.count, gone.pair = lost.count-count, 0
			t.gain(at, &t.after[lost.right], joined, lost.right, count)
			t.made = append(t.made, at)
		}
		if gone.next == 0 {
			c.next = 0
		} else {
			c.next += gone.next
			t.cells[at+int32(c.next)].prev = c.next
		}
	}
	t.settle(len(t.made), func(i int) int32 { return t.made[i] })
}

// settle gives the new pairs their places, which are among n cells, and queues them. No later merge adds to either.
func (t *trainer) settle(n int, nth func(int) int32) {
	for i := range n {
		t.pairs[t.cells[nth(i)].pair].end++
	}
	next := int32(0)
	for id := t.settled; int(id) < len(t.pairs); id++ {
		p := &t.pairs[id]
		p.start, p.end, next = next, next, next+p.end
		if p.count > 0 {
			t.push(candidate{p.count, id, t.symbols[p.left].chars + t.symbols[p.right].chars})
		}
	}
	places := make([]int32, next)
	for i := range n {
		if at := nth(i); t.cells[at].pair != 0 {
			p := &t.pairs[t.cells[at].pair]
			places[p.end] = at
			p.end++
		}
	}
	t.places, t.settled = append(t.places, places), int32(len(t.pairs))
}
