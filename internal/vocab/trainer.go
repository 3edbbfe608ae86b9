package vocab

import "unicode/utf8"

// trainer holds the corpus as words of symbols, and an exact count of every
// adjacent pair. A merge visits only the places where its pair stands.
//
// Each symbol in the text knows the pair that it starts, and the pairs that one
// merge makes all hold its new symbol. So no pair is ever looked up by hashing.
type trainer struct {
	symbols []symbol
	cells   []cell  // the characters of every word, end to end
	counts  []int64 // of each word
	pairs   []pair  // the first stands for no pair
	places  []int32 // cells, in a run for each pair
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

// A symbol in a word is kept in the cell of its first character.
type cell struct {
	symbol int32
	pair   int32 // with the next symbol
	word   int32
	// How far away the symbols on either side are; zero at the ends of the word.
	prev, next uint8
}

type pair struct {
	count       int64
	left, right int32
	start, end  int32 // in places; some may have gone to other pairs since
}

func newTrainer(c *Counts, chars []rune) *trainer {
	t := &trainer{
		cells: make([]cell, 0, utf8.RuneCount(c.letters)), counts: make([]int64, 0, c.used),
		pairs: make([]pair, 1, 1+2*c.used), settled: 1,
	}
	t.made, t.places = make([]int32, 0, cap(t.cells)), make([]int32, 0, 2*cap(t.cells))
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
		word := int32(len(t.counts))
		t.counts = append(t.counts, count)
		for i, r := range letters {
			id := ascii[r%utf8.RuneSelf]
			if r >= utf8.RuneSelf {
				id = others[r]
			}
			at := int32(len(t.cells))
			if t.cells = append(t.cells, cell{symbol: id, word: word}); i == 0 {
				continue
			}
			t.cells[at-1].next, t.cells[at].prev = 1, 1
			left := t.cells[at-1].symbol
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
	t.settle()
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
	t.made = append(t.made, at)
}

// merge makes a new symbol of a pair, and puts it in wherever that stands. A pair's
// places run from left to right within a word, which settles overlaps such as "aaa".
func (t *trainer) merge(id int32) {
	p := t.pairs[id]
	left, right := t.symbols[p.left], t.symbols[p.right]
	joined := t.addSymbol(symbol{left.text + right.text, left.chars + right.chars})
	for _, at := range t.places[p.start:p.end] {
		c := &t.cells[at]
		if c.pair != id {
			continue
		}
		count, gone := t.counts[c.word], &t.cells[at+int32(c.next)]
		t.pairs[gone.pair].count -= count
		c.symbol, c.pair, gone.pair = joined, 0, 0
		if c.prev != 0 {
			from := at - int32(c.prev)
			neighbour := &t.cells[from]
			t.pairs[neighbour.pair].count -= count
			t.gain(from, &t.before[neighbour.symbol], neighbour.symbol, joined, count)
		}
		if gone.next == 0 {
			c.next = 0
			continue
		}
		c.next += gone.next
		neighbour := &t.cells[at+int32(c.next)]
		neighbour.prev = c.next
		t.gain(at, &t.after[neighbour.symbol], joined, neighbour.symbol, count)
	}
	t.settle()
}

// settle gives the new pairs their places, and queues them. No later merge adds to either.
func (t *trainer) settle() {
	for _, at := range t.made {
		t.pairs[t.cells[at].pair].end++
	}
	next := int32(len(t.places))
	for id := t.settled; int(id) < len(t.pairs); id++ {
		p := &t.pairs[id]
		p.start, p.end, next = next, next, next+p.end
		if p.count > 0 {
			t.push(candidate{p.count, id, t.symbols[p.left].chars + t.symbols[p.right].chars})
		}
	}
	t.places = append(t.places, make([]int32, int(next)-len(t.places))...)
	for _, at := range t.made {
		if id := t.cells[at].pair; id != 0 {
			t.places[t.pairs[id].end] = at
			t.pairs[id].end++
		}
	}
	t.made, t.settled = t.made[:0], int32(len(t.pairs))
}
