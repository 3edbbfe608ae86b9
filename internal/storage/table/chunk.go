package table

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"paperpipe/internal/storage/vfs"
)

// chunk is one column of one row group, as it is stored.
type chunk struct {
	column *parquet.Column
	meta   format.ColumnMetaData
	start  int64 // in the file
	stored []byte
	pages  []format.PageLocation
	rows   int64

	dictionary       *page // once it has been needed
	dictionaryHeader *format.PageHeader
	entries          [][]byte       // its values
	indexes          map[string]int // of each, once it has been needed
}

func leaves(column *parquet.Column) (all []*parquet.Column) {
	if column.Leaf() {
		return []*parquet.Column{column}
	}
	for _, child := range column.Columns() {
		all = append(all, leaves(child)...)
	}
	return all
}

// read loads a column of a row group, in the memory of the chunk before.
func (c *chunk) read(file *parquet.File, group *format.RowGroup, column *parquet.Column) error {
	at := &group.Columns[column.Index()]
	*c = chunk{column: column, meta: at.MetaData, start: at.MetaData.DataPageOffset, stored: c.stored, rows: group.NumRows}
	if c.meta.DictionaryPageOffset > 0 {
		c.start = c.meta.DictionaryPageOffset
	}
	if c.meta.TotalCompressedSize > file.Size() || at.OffsetIndexLength <= 0 || c.meta.Codec != format.Zstd {
		return errPage
	}
	c.stored = slices.Grow(c.stored[:0], int(c.meta.TotalCompressedSize))[:c.meta.TotalCompressedSize]
	if _, err := file.ReadAt(c.stored, c.start); err != nil {
		return err
	}
	encoded := make([]byte, at.OffsetIndexLength)
	if _, err := file.ReadAt(encoded, at.OffsetIndexOffset); err != nil {
		return err
	}
	var index format.OffsetIndex
	err := thrift.Unmarshal(protocol, encoded, &index)
	c.pages = index.PageLocations
	return err
}

// page returns the stored bytes of a page, and the range of its rows.
func (c *chunk) page(n int) (stored []byte, first, end int64) {
	at, end := c.pages[n], c.rows
	if n+1 < len(c.pages) {
		end = c.pages[n+1].FirstRowIndex
	}
	return c.stored[at.Offset-c.start:][:at.CompressedPageSize], at.FirstRowIndex, end
}

func (c *chunk) storedDictionary() []byte { return c.stored[:c.meta.DataPageOffset-c.start] }

// decode also loads the dictionary, if the page needs it.
func (c *chunk) decode(stored []byte) (*page, *format.PageHeader, error) {
	p, header, err := decodePage(c.column, stored)
	if err != nil || !p.indexed || c.dictionary != nil {
		return p, header, err
	}
	if c.dictionary, c.dictionaryHeader, err = decodePage(c.column, c.storedDictionary()); err != nil {
		return nil, nil, err
	}
	for values, width := c.dictionary.values, c.dictionary.width(); len(values) > 0; {
		size := valueSize(values, width)
		c.entries, values = append(c.entries, values[:size]), values[size:]
	}
	return p, header, nil
}

// value returns the bytes of the value at an offset of a page, and the offset of the next.
func (c *chunk) value(p *page, offset int) (value []byte, next int) {
	size := valueSize(p.values[offset:], p.width())
	if value = p.values[offset : offset+size]; p.indexed {
		value = c.entries[binary.LittleEndian.Uint32(value)]
	}
	if c.column.Type().Kind() == parquet.ByteArray {
		value = value[4:]
	}
	return value, offset + size
}

// appendValues adds to a row the values between two spots of a page.
func (c *chunk) appendValues(row parquet.Row, p *page, start, end spot) parquet.Row {
	for level := start.level; level < end.level; level++ {
		var value parquet.Value
		var repetition, definition int
		if p.defined(level) {
			var raw []byte
			raw, start.offset = c.value(p, start.offset)
			value = c.column.Type().Kind().Value(raw).Clone()
		}
		if len(p.repetition) > 0 {
			repetition = int(p.repetition[level])
		}
		if len(p.definition) > 0 {
			definition = int(p.definition[level])
		}
		row = append(row, value.Level(repetition, definition, c.column.Index()))
	}
	return row
}

// Pick calls visit on some rows of one of our files, whose numbers ascend.
// It decodes only the pages that hold them. Row must have the file's columns.
func Pick[Row any](path string, numbers []int64, visit func(*Row) error) error {
	return openAs[Row](path, func(file *parquet.File, schema *parquet.Schema) error {
		var c chunk
		return eachGroup(file, numbers, func(group *format.RowGroup, first int64, numbers []int64, _ int) error {
			rows := make([]parquet.Row, len(numbers))
			for _, column := range leaves(file.Root()) {
				if len(rows) == 0 {
					break
				}
				if err := c.read(file, group, column); err != nil {
					return err
				}
				if err := c.pick(rows, numbers, first); err != nil {
					return err
				}
			}
			for _, values := range rows {
				var row Row
				if err := schema.Reconstruct(&row, values); err != nil {
					return err
				}
				if err := visit(&row); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (c *chunk) pick(rows []parquet.Row, numbers []int64, base int64) error {
	i := 0
	for n := range c.pages {
		stored, row, end := c.page(n)
		if i == len(numbers) || numbers[i]-base >= end {
			continue
		}
		p, _, err := c.decode(stored)
		if err != nil {
			return err
		}
		for at := (spot{}); i < len(numbers) && numbers[i]-base < end; i++ {
			start := p.skip(at, numbers[i]-base-row)
			at, row = p.skip(start, 1), numbers[i]-base+1
			rows[i] = c.appendValues(rows[i], p, start, at)
		}
	}
	return nil
}

// eachGroup visits every row group with its first row's number, its share of some row numbers, and that share's index.
func eachGroup(file *parquet.File, numbers []int64, visit func(group *format.RowGroup, first int64, numbers []int64, at int) error) error {
	first, at := int64(0), 0
	for i := range file.Metadata().RowGroups {
		group := &file.Metadata().RowGroups[i]
		end, _ := slices.BinarySearch(numbers, first+group.NumRows)
		if err := visit(group, first, numbers[at:end], at); err != nil {
			return err
		}
		first, at = first+group.NumRows, end
	}
	return nil
}

// EachValue calls visit on each row's value in a column of strings that has no nulls. It is much faster than Read.
func EachValue(path, name string, visit func(row int64, value string) error) error {
	return open(path, func(file *parquet.File) error {
		var c chunk
		column := file.Root().Column(name)
		if column == nil || column.MaxDefinitionLevel() > 0 {
			return fmt.Errorf("%s has no column %s", vfs.Display(path), name)
		}
		return eachGroup(file, nil, func(group *format.RowGroup, first int64, _ []int64, _ int) error {
			if err := c.read(file, group, column); err != nil {
				return err
			}
			for n := range c.pages {
				stored, row, end := c.page(n)
				p, _, err := c.decode(stored)
				if err != nil {
					return err
				}
				last := ""
				for offset := 0; row < end; row++ {
					value, next := c.value(p, offset)
					if offset = next; string(value) != last {
						last = string(value)
					}
					if err := visit(first+row, last); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

func openAs[Row any](path string, use func(*parquet.File, *parquet.Schema) error) error {
	return open(path, func(file *parquet.File) error {
		schema := parquet.SchemaOf(new(Row))
		if !slices.EqualFunc(schema.Columns(), file.Schema().Columns(), slices.Equal) {
			return fmt.Errorf("%s does not have this release's columns", vfs.Display(path))
		}
		return use(file, schema)
	})
}
