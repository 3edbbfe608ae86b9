package bpe

// candidate is a pair in the trainer's queue, which is a heap.
type candidate struct {
	count int64 // when it was last placed
	pair  int32
	chars int32
}

// best takes the next pair to merge off the queue, or returns 0 if none is
// left. A pair's count only falls once it is queued, so the queue is put right
// lazily, when a stale entry reaches the top.
func (t *trainer) best() int32 {
	for len(t.queue) > 0 {
		top := t.queue[0]
		count := t.pairs[top.pair].count
		if count != top.count && count > 0 {
			top.count = count
			t.sink(top)
			continue
		}
		last := t.queue[len(t.queue)-1]
		if t.queue = t.queue[:len(t.queue)-1]; len(t.queue) > 0 {
			t.sink(last)
		}
		if count > 0 {
			return top.pair
		}
	}
	return 0
}

// ahead orders pairs as SentencePiece does: the most frequent, then the
// shortest, then the least in byte order.
func (t *trainer) ahead(a, b candidate) bool {
	if a.count != b.count {
		return a.count > b.count
	}
	if a.chars != b.chars {
		return a.chars < b.chars
	}
	return t.spellsBefore(&t.pairs[a.pair], &t.pairs[b.pair])
}

func (t *trainer) spellsBefore(a, b *pair) bool {
	x, y := t.symbols[a.left].text, t.symbols[b.left].text
	if n := min(len(x), len(y)); x[:n] != y[:n] {
		return x < y
	}
	return x+t.symbols[a.right].text < y+t.symbols[b.right].text
}

func (t *trainer) push(c candidate) {
	t.queue = append(t.queue, c)
	q, i := t.queue, len(t.queue)-1
	for ; i > 0 && t.ahead(c, q[(i-1)/2]); i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i] = c
}

// sink puts c in the place of the top.
func (t *trainer) sink(c candidate) {
	q, i := t.queue, 0
	for child := 1; child < len(q); child = 2*i + 1 {
		if child+1 < len(q) && t.ahead(q[child+1], q[child]) {
			child++
		}
		if !t.ahead(q[child], c) {
			break
		}
		q[i], i = q[child], child
	}
	q[i] = c
}
