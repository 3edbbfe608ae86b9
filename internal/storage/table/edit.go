package table

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const magic = "PAR1"

// Edit writes a copy of one of our files in which some rows, whose numbers
// ascend, are replaced. with gives the i-th of them, or nil to leave it out.
// Pages that hold none are copied as they are. It returns the rows left.
func Edit[Row any](w io.Writer, path string, numbers []int64, with func(i int) *Row) (rows int64, err error) {
	err = openAs[Row](path, func(file *parquet.File, schema *parquet.Schema) error {
		e := &editor{w: w, file: file}
		if err := e.write([]byte(magic)); err != nil {
			return err
		}
		err := eachGroup(file, numbers, func(group *format.RowGroup, first int64, numbers []int64, at int) error {
			changes := make([]change, len(numbers))
			for i, number := range numbers {
				if changes[i].row = number - first; with(at+i) != nil {
					changes[i].values = schema.Deconstruct(nil, with(at+i))
				}
			}
			return e.editGroup(*group, changes)
		})
		if err != nil {
			return err
		}
		rows = e.rows
		return e.close()
	})
	return rows, err
}

// change is what becomes of a row of a row group. One with no values is left out.
type change struct {
	row    int64
	values parquet.Row // of the columns still to be written
}

type editor struct {
	w       io.Writer
	file    *parquet.File
	chunk   chunk
	offset  int64
	rows    int64
	groups  []format.RowGroup
	indexes [][]format.PageLocation // of each column of each group
}

func (e *editor) write(pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := e.w.Write(piece); err != nil {
			return err
		}
		e.offset += int64(len(piece))
	}
	return nil
}

func (e *editor) editGroup(old format.RowGroup, changes []change) error {
	group := format.RowGroup{NumRows: old.NumRows, FileOffset: e.offset, Ordinal: int16(len(e.groups))}
	for _, c := range changes {
		if c.values == nil {
			group.NumRows--
		}
	}
	if group.NumRows == 0 {
		return nil
	}
	for _, column := range leaves(e.file.Root()) {
		if err := e.chunk.read(e.file, &old, column); err != nil {
			return err
		}
		if err := e.editChunk(&e.chunk, changes); err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: e.chunk.meta})
		group.TotalByteSize += e.chunk.meta.TotalUncompressedSize
	}
	group.TotalCompressedSize = e.offset - group.FileOffset
	e.groups, e.rows = append(e.groups, group), e.rows+group.NumRows
	return nil
}

func (e *editor) editChunk(c *chunk, changes []change) error {
	var pages [][]byte
	var index []format.PageLocation
	var rows int64
	for n := range c.pages {
		stored, first, end := c.page(n)
		count, left := 0, end-first
		for ; count < len(changes) && changes[count].row < end; count++ {
			if changes[count].values == nil {
				left--
			}
		}
		if count > 0 {
			var err error
			if stored, err = c.editPage(stored, first, changes[:count]); err != nil {
				return err
			}
		}
		if changes = changes[count:]; left > 0 {
			pages, index = append(pages, stored), append(index, format.PageLocation{CompressedPageSize: int32(len(stored)), FirstRowIndex: rows})
			rows += left
		}
	}
	dictionary, start := c.storedDictionary(), e.offset
	if c.dictionary != nil && c.dictionary.levels > int(c.dictionaryHeader.DictionaryPageHeader.V.NumValues) {
		var err error
		if dictionary, err = c.replace(dictionary, c.dictionary, c.dictionaryHeader); err != nil {
			return err
		}
	}
	if len(dictionary) > 0 {
		c.meta.DictionaryPageOffset = start
	}
	c.meta.DataPageOffset = start + int64(len(dictionary))
	end := c.meta.DataPageOffset
	for i := range index {
		index[i].Offset, end = end, end+int64(index[i].CompressedPageSize)
	}
	c.meta.TotalCompressedSize, e.indexes = end-start, append(e.indexes, index)
	return e.write(slices.Insert(pages, 0, dictionary)...)
}

func (c *chunk) editPage(stored []byte, row int64, changes []change) ([]byte, error) {
	old, header, err := c.decode(stored)
	if err != nil {
		return nil, err
	}
	edited, at := &page{column: c.column, indexed: old.indexed, values: make([]byte, 0, len(old.values))}, spot{}
	for i := range changes {
		change := &changes[i]
		start := old.skip(at, change.row-row)
		edited.add(old, at, start)
		at, row = old.skip(start, 1), change.row+1
		for ; len(change.values) > 0 && change.values[0].Column() == c.column.Index(); change.values = change.values[1:] {
			c.appendValue(edited, change.values[0])
		}
	}
	edited.add(old, at, spot{old.levels, len(old.values)})
	if bytes.Equal(edited.values, old.values) && bytes.Equal(edited.definition, old.definition) && bytes.Equal(edited.repetition, old.repetition) {
		return stored, nil
	}
	// The old bounds may be a removed row's own text.
	c.meta.Statistics = format.Statistics{NullCount: c.meta.Statistics.NullCount + edited.nulls() - old.nulls()}
	c.meta.NumValues += int64(edited.levels - old.levels)
	c.meta.SizeStatistics, c.meta.EncodingStats = format.SizeStatistics{}, nil
	return c.replace(stored, edited, header)
}

// replace encodes the page that takes the place of a stored one.
func (c *chunk) replace(old []byte, p *page, header *format.PageHeader) ([]byte, error) {
	unpacked := func(stored []byte) int64 {
		return int64(len(stored)) + int64(header.UncompressedPageSize-header.CompressedPageSize)
	}
	if c.meta.TotalUncompressedSize -= unpacked(old); p.levels == 0 {
		return nil, nil
	}
	stored, err := p.encode(header)
	c.meta.TotalUncompressedSize += unpacked(stored)
	return stored, err
}

func (c *chunk) appendValue(p *page, v parquet.Value) {
	if p.levels++; c.column.MaxRepetitionLevel() > 0 {
		p.repetition = append(p.repetition, uint8(v.RepetitionLevel()))
	}
	if c.column.MaxDefinitionLevel() > 0 {
		p.definition = append(p.definition, uint8(v.DefinitionLevel()))
	}
	if !p.defined(p.levels - 1) {
		return
	}
	var plain []byte
	if c.column.Type().Kind() == parquet.ByteArray {
		plain = binary.LittleEndian.AppendUint32(nil, uint32(len(v.ByteArray())))
	}
	if plain = v.AppendBytes(plain); !p.indexed {
		p.values = append(p.values, plain...)
		return
	}
	if c.indexes == nil {
		c.indexes = map[string]int{}
		for i, entry := range c.entries {
			c.indexes[string(entry)] = i
		}
	}
	index, known := c.indexes[string(plain)]
	if !known {
		index = c.dictionary.levels
		c.indexes[string(plain)] = index
		c.dictionary.levels, c.dictionary.values = index+1, append(c.dictionary.values, plain...)
	}
	p.values = binary.LittleEndian.AppendUint32(p.values, uint32(index))
}

// close writes the offset indexes and the footer. It leaves out the column indexes, whose bounds are text too.
func (e *editor) close() error {
	for _, group := range e.groups {
		for i := range group.Columns {
			encoded, err := thrift.Marshal(protocol, &format.OffsetIndex{PageLocations: e.indexes[0]})
			if err != nil {
				return err
			}
			group.Columns[i].OffsetIndexOffset, group.Columns[i].OffsetIndexLength = e.offset, int32(len(encoded))
			if err := e.write(encoded); err != nil {
				return err
			}
			e.indexes = e.indexes[1:]
		}
	}
	meta := *e.file.Metadata()
	meta.NumRows, meta.RowGroups = e.rows, e.groups
	footer, err := thrift.Marshal(protocol, &meta)
	if err != nil {
		return err
	}
	return e.write(footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}
