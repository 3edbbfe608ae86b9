package tokenizer

import "math"

// merger applies BPE merges in O(n log n): the symbols form a linked list, and
// a heap holds the pairs that can be joined.
type merger struct {
	links []link
	heap  []uint64 // rank<<32 | position, so the least is the next to join
}

type link struct {
	prev, next int32
	merge      // with the next symbol; its rank is none if there is no such merge
}

// Up to this many symbols, looking through all pairs is quicker than keeping a heap.
const fewSymbols = 32

// merge joins symbols in place and returns how many are left.
func (m *merger) merge(ids []int32, merges *pairTable[merge]) int {
	if len(ids) <= fewSymbols {
		return mergeFew(ids, merges)
	}
	return m.mergeMany(ids, merges)
}

func mergeFew(ids []int32, merges *pairTable[merge]) int {
	const never = math.MaxUint64
	// For the symbol at each position: rank<<32 | position, the id that joining the next would give, and its neighbours.
	var order [fewSymbols]uint64
	var joined [fewSymbols]int32
	var prev, next [fewSymbols + 1]int8
	n := len(ids)
	offer := func(i, right int) {
		order[i] = never
		if right < n {
			if found := merges.get(ids[i], ids[right]); found != nil {
				order[i], joined[i] = uint64(found.rank)<<32|uint64(i), found.id
			}
		}
	}
	for i := range n {
		prev[i], next[i] = int8(i-1), int8(i+1)
		offer(i, i+1)
	}
	for {
		least := uint64(never)
		for _, o := range order[:n] {
			least = min(least, o)
		}
		if least == never {
			break
		}
		i := int(uint32(least))
		gone := next[i]
		ids[i], order[gone], next[i] = joined[i], never, next[gone]
		prev[next[i]] = int8(i)
		offer(i, int(next[i]))
		if prev[i] >= 0 {
			offer(int(prev[i]), i)
		}
	}
	left := 0
	for i := 0; i < n; i = int(next[i]) {
		ids[left] = ids[i]
		left++
	}
	return left
}

func (m *merger) mergeMany(ids []int32, merges *pairTable[merge]) int {
	end := int32(len(ids))
	m.links, m.heap = m.links[:0], m.heap[:0]
	for i := range end {
		m.links = append(m.links, link{prev: i - 1, next: i + 1})
		m.offer(i, ids, merges)
	}
	for len(m.heap) > 0 {
		top := m.pop()
		i := int32(uint32(top))
		left := &m.links[i]
		if left.rank != int32(top>>32) {
			continue // one of the pair has joined another since
		}
		right := &m.links[left.next]
		ids[i], left.next, right.rank = left.id, right.next, none
		if left.next < end {
			m.links[left.next].prev = i
		}
		m.offer(i, ids, merges)
		if left.prev >= 0 {
			m.offer(left.prev, ids, merges)
		}
	}
	n := 0
	for i := int32(0); i < end; i = m.links[i].next {
		ids[n] = ids[i]
		n++
	}
	return n
}

// offer queues the pair that starts at i, if it can be joined.
func (m *merger) offer(i int32, ids []int32, merges *pairTable[merge]) {
	l := &m.links[i]
	l.rank = none
	if int(l.next) == len(ids) {
		return
	}
	if found := merges.get(ids[i], ids[l.next]); found != nil {
		l.merge = *found
		m.push(uint64(found.rank)<<32 | uint64(i))
	}
}

// push and pop are written out because container/heap allocates for each item.
func (m *merger) push(item uint64) {
	m.heap = append(m.heap, item)
	h, i := m.heap, len(m.heap)-1
	for ; i > 0 && h[(i-1)/2] > item; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i] = item
}

func (m *merger) pop() uint64 {
	h, n := m.heap, len(m.heap)-1
	top, item := h[0], h[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if h[child+1] < h[child] { // at worst h[n], which is item
			child++
		}
		if item <= h[child] {
			break
		}
		h[i], i = h[child], child
	}
	h[i], m.heap = item, h[:n]
	return top
}
