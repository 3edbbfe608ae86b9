// Package parquetrows reads the rows of any Parquet file as JSON objects, so
// that one set of layouts serves both formats.
package parquetrows

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"paperpipe/internal/storage/decompress"
	"paperpipe/sources/internal/layout"
)

// Reader gives a file's rows in order. It holds a page of each wanted column at a time.
type Reader struct {
	file    *parquet.File
	root    *node
	data    io.ReaderAt
	group   int   // the next to open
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
		} else if holdsText(column) {
			root.adopt(&node{name: column.Name(), key: key(column.Name()), standIn: string(layout.Unread)})
		} else {
			root.adopt(&node{name: column.Name(), key: key(column.Name())})
		}
	}
	return &Reader{file: f, root: root, data: file, maxSize: maxRow}, nil
}

func holdsText(column *parquet.Column) bool {
	return column.Leaf() && column.Type().Kind() == parquet.ByteArray || slices.ContainsFunc(column.Columns(), holdsText)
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
		if err := r.openGroup(); err != nil {
			return "", err
		}
	}
	r.left--
	r.row = r.row[:0]
	r.object(r.root)
	for _, leaf := range r.root.leaves {
		if leaf.err != nil {
			return "", decompress.NoEOF(leaf.err)
		}
	}
	if len(r.row) > r.maxSize {
		return "", ErrTooLarge
	}
	return string(r.row), nil
}

func (r *Reader) openGroup() error {
	r.Close()
	if r.group == len(r.file.RowGroups()) {
		return io.EOF
	}
	group, chunks := r.file.RowGroups()[r.group], r.file.Metadata().RowGroups[r.group].Columns
	r.group++
	if r.left = group.NumRows(); r.left <= 0 {
		return nil
	}
	for _, leaf := range r.root.leaves {
		if err := checkPages(r.data, r.file.Size(), &chunks[leaf.column.Index()].MetaData); err != nil {
			return decompress.NoEOF(err)
		}
		leaf.open(group)
	}
	return nil
}

// Close frees the pages.
func (r *Reader) Close() {
	for _, leaf := range r.root.leaves {
		leaf.close()
	}
}
