package parquetrows

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
)

// cursor steps through one leaf column of a row group.
type cursor struct {
	column *parquet.Column
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	buffer [128]parquet.Value
	ready  []parquet.Value
	end    error // why there are no more values
	err    error // set once a value was needed and missing
}

func (c *cursor) open(group parquet.RowGroup) {
	c.pages, c.end = group.ColumnChunks()[c.column.Index()].Pages(), nil
}

func (c *cursor) close() {
	if c.pages != nil {
		c.release()
		_ = c.pages.Close()
	}
	c.pages, c.ready = nil, nil
}

func (c *cursor) release() {
	if c.page != nil {
		parquet.Release(c.page)
	}
	c.page, c.values = nil, nil
}

// peek returns the next value, or a null at level 0 if there is none. It is valid until the call after take.
func (c *cursor) peek() parquet.Value {
	for len(c.ready) == 0 {
		if c.end != nil {
			return parquet.Value{}
		}
		if c.values == nil {
			c.release()
			if c.page, c.end = c.pages.ReadPage(); c.end == nil {
				c.values = c.page.Values()
			}
			continue
		}
		n, err := c.values.ReadValues(c.buffer[:])
		c.ready = c.buffer[:n]
		if errors.Is(err, io.EOF) || err == nil && n == 0 {
			c.values = nil
		} else {
			c.end = err
		}
	}
	return c.ready[0]
}

func (c *cursor) take() parquet.Value {
	v := c.peek()
	if len(c.ready) == 0 {
		c.err = c.end
	} else {
		c.ready = c.ready[1:]
	}
	return v
}
