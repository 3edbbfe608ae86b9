package decode

import (
	"paperpipe/internal/model/network"
	"paperpipe/internal/model/ort"
)

// cache holds keys and values for a batch. Each part is laid out as
// [row, head, capacity, head size], the form that attention works on in place.
type cache struct {
	heads, headSize int
	capacity        int // tokens in a row
	parts           [][]float32
}

// newCache returns a cache with room for that many tokens in all its rows together.
func newCache(memory *ort.Memory, shape network.Shape, tokens, capacity int) *cache {
	c := &cache{heads: shape.Heads, headSize: shape.HeadSize, capacity: capacity, parts: make([][]float32, shape.Parts)}
	for i := range c.parts {
		c.parts[i] = memory.Take(tokens * shape.Width())
	}
	return c
}

// head returns the memory of one head of a row, at the given capacity.
func (c *cache) head(part []float32, row, head, capacity int) []float32 {
	size := capacity * c.headSize
	return part[(row*c.heads+head)*size:][:size]
}

// store fills a row of one part from entries, laid out as [token, head, head size].
func (c *cache) store(part, row int, entries []float32) {
	width := c.heads * c.headSize
	for h := range c.heads {
		to := c.head(c.parts[part], row, h, c.capacity)
		for from := h * c.headSize; from < len(entries); from += width {
			to = to[copy(to, entries[from:from+c.headSize]):]
		}
	}
}

// move copies the first tokens of one row to another.
func (c *cache) move(to, from, tokens int) {
	for _, part := range c.parts {
		for h := range c.heads {
			copy(c.head(part, to, h, c.capacity), c.head(part, from, h, c.capacity)[:tokens*c.headSize])
		}
	}
}

// shrink lowers the capacity, keeping what still fits of the first rows.
func (c *cache) shrink(capacity, rows int) {
	for _, part := range c.parts {
		for row := range rows {
			for h := range c.heads {
				copy(c.head(part, row, h, capacity), c.head(part, row, h, c.capacity))
			}
		}
	}
	c.capacity = capacity
}

func (c *cache) view(part, rows int) ort.Tensor {
	return ort.View(c.parts[part], rows, c.heads, c.capacity, c.headSize)
}
