// Package parquetrows reads the rows of any Parquet file as JSON objects, so
// that one set of layouts serves both formats.
package parquetrows

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"paperpipe/internal/source/stream"
)

// Reader gives a file's rows in order. It holds a page of each wanted column at a time.
type Reader struct {
	file    *parquet.File
	root    *node
	groups  []parquet.RowGroup
	left    int64 // rows in the current group
	row     []byte
	maxSize int
}

// ErrTooLarge means that a row passes the size limit. The next row can still be read.
var ErrTooLarge = errors.New("row too large")

// Open reads the footer. Top-level columns that are not wanted are never loaded, and read as null.
func Open(file io.ReaderAt, size int64, maxRow int, wanted func(column string) bool) (r *Reader, err error) {
	defer recovered(&err)
	f, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, err
	}
	root := &node{}
	for _, column := range f.Root().Columns() {
		if wanted(column.Name()) {
			root.adopt(newNode(column))
		} else {
			root.adopt(&node{name: column.Name(), key: key(column.Name())})
		}
	}
	return &Reader{file: f, root: root, groups: f.RowGroups(), maxSize: maxRow}, nil
}

// NumRows returns the number of rows that the footer states.
func (r *Reader) NumRows() int64 { return r.file.NumRows() }

// Lookup returns a value of the file's own metadata.
func (r *Reader) Lookup(key string) (string, bool) { return r.file.Lookup(key) }

// recovered turns the library's panics on corrupt data into errors.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// Next returns a row, or io.EOF.
func (r *Reader) Next() (row string, err error) {
	defer recovered(&err)
	for r.left <= 0 {
		r.Close()
		if len(r.groups) == 0 {
			return "", io.EOF
		}
		for _, leaf := range r.root.leaves {
			leaf.open(r.groups[0])
		}
		r.left, r.groups = r.groups[0].NumRows(), r.groups[1:]
	}
	r.left--
	r.row = r.row[:0]
	r.object(r.root)
	for _, leaf := range r.root.leaves {
		if leaf.err != nil {
			return "", stream.NoEOF(leaf.err)
		}
	}
	if len(r.row) > r.maxSize {
		return "", ErrTooLarge
	}
	return string(r.row), nil
}

// Close frees the pages.
func (r *Reader) Close() {
	for _, leaf := range r.root.leaves {
		leaf.close()
	}
}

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
