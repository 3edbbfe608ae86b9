package table

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// parquet-go copies whole row groups or none of one, and a thousand scattered rows
// touch them all. So this file reads and writes single pages, of just the kinds
// that Writer makes: version 1, zstd, with plain or dictionary values.

var (
	protocol = new(thrift.CompactProtocol)
	errPage  = errors.New("a page is damaged, or pipeline did not write it")
)

// page is the decoded content of a data page or a dictionary.
type page struct {
	column  *parquet.Column
	indexed bool // its values are indexes into the dictionary

	levels                 int // entries, whether null or not
	repetition, definition []uint8
	values                 []byte // as in the plain encoding, but a byte for each boolean
}

// spot is a place between two rows of a page.
type spot struct{ level, offset int }

// width is the size of a value, or 0 if each starts with its length.
func (p *page) width() int {
	if p.indexed {
		return 4
	}
	switch p.column.Type().Kind() {
	case parquet.Boolean:
		return 1
	case parquet.Int32, parquet.Float:
		return 4
	case parquet.Int64, parquet.Double:
		return 8
	default:
		return 0
	}
}

func (p *page) defined(level int) bool {
	return len(p.definition) == 0 || int(p.definition[level]) == p.column.MaxDefinitionLevel()
}

// skip returns the spot some rows further on.
func (p *page) skip(at spot, rows int64) spot {
	width, most := p.width(), uint8(p.column.MaxDefinitionLevel())
	if most == 0 && width > 0 {
		return spot{at.level + int(rows), at.offset + int(rows)*width}
	}
	for ; at.level < p.levels; at.level++ {
		if len(p.repetition) == 0 || p.repetition[at.level] == 0 {
			if rows--; rows < 0 {
				break
			}
		}
		if most == 0 || p.definition[at.level] == most {
			at.offset += valueSize(p.values[at.offset:], width)
		}
	}
	return at
}

func valueSize(values []byte, width int) int {
	if width > 0 {
		return width
	}
	return 4 + int(binary.LittleEndian.Uint32(values))
}

// add appends the rows between two spots of another page.
func (p *page) add(from *page, start, end spot) {
	p.levels += end.level - start.level
	if len(from.repetition) > 0 {
		p.repetition = append(p.repetition, from.repetition[start.level:end.level]...)
	}
	if len(from.definition) > 0 {
		p.definition = append(p.definition, from.definition[start.level:end.level]...)
	}
	p.values = append(p.values, from.values[start.offset:end.offset]...)
}

func (p *page) nulls() (n int64) {
	most := uint8(p.column.MaxDefinitionLevel())
	for _, level := range p.definition {
		if level != most {
			n++
		}
	}
	return n
}

func levelEncoding(most int) *rle.Encoding { return &rle.Encoding{BitWidth: bits.Len(uint(most))} }

// decodePage takes a page as it is stored.
func decodePage(column *parquet.Column, stored []byte) (*page, *format.PageHeader, error) {
	header, reader := new(format.PageHeader), protocol.NewReaderFromBytes(stored)
	if err := thrift.NewDecoder(reader).Decode(header); err != nil {
		return nil, nil, err
	}
	packed := stored[reader.BytesRead():]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(packed) {
		return nil, nil, errPage
	}
	body, err := codec.Decode(make([]byte, 0, header.UncompressedPageSize), packed)
	if err != nil {
		return nil, nil, err
	}
	if dictionary, ok := header.DictionaryPageHeader.Get(); ok {
		return &page{column: column, levels: int(dictionary.NumValues), values: body}, header, nil
	}
	data, ok := header.DataPageHeader.Get()
	p := &page{column: column, levels: int(data.NumValues), indexed: data.Encoding == format.RLEDictionary}
	if !ok || !p.indexed && data.Encoding != format.Plain {
		return nil, nil, errPage
	}
	if p.repetition, body, err = decodeLevels(body, column.MaxRepetitionLevel(), p.levels); err != nil {
		return nil, nil, err
	}
	if p.definition, body, err = decodeLevels(body, column.MaxDefinitionLevel(), p.levels); err != nil {
		return nil, nil, err
	}
	switch count := p.levels - int(p.nulls()); {
	case p.indexed:
		indexes, err := parquet.RLEDictionary.DecodeInt32(make([]int32, 0, count+8), body)
		if err != nil || len(indexes) < count {
			return nil, nil, errPage
		}
		p.values, err = parquet.Plain.EncodeInt32(nil, indexes[:count])
		return p, header, err
	case p.width() == 1:
		for i := range min(count, 8*len(body)) {
			p.values = append(p.values, body[i/8]>>(i%8)&1)
		}
	default:
		p.values = body
	}
	return p, header, nil
}

func decodeLevels(body []byte, most, count int) (levels, rest []byte, err error) {
	if most == 0 {
		return nil, body, nil
	}
	if len(body) < 4 || valueSize(body, 0) > len(body) {
		return nil, nil, errPage
	}
	end := valueSize(body, 0)
	if levels, err = levelEncoding(most).DecodeLevels(make([]byte, 0, count+8), body[4:end]); err != nil || len(levels) < count {
		return nil, nil, errPage
	}
	return levels[:count], body[end:], nil
}

// encode returns the page as it is stored, and brings its header up to date.
func (p *page) encode(header *format.PageHeader) (stored []byte, err error) {
	body, err := appendLevels(nil, p.repetition, p.column.MaxRepetitionLevel())
	if err == nil {
		body, err = appendLevels(body, p.definition, p.column.MaxDefinitionLevel())
	}
	if err != nil {
		return nil, err
	}
	values := p.values
	if p.indexed {
		indexes, err := parquet.Plain.DecodeInt32(nil, p.values)
		if err == nil {
			values, err = parquet.RLEDictionary.EncodeInt32(nil, indexes)
		}
		if err != nil {
			return nil, err
		}
	} else if p.width() == 1 {
		values = make([]byte, (len(p.values)+7)/8)
		for i, bit := range p.values {
			values[i/8] |= bit << (i % 8)
		}
	}
	body = append(body, values...)
	packed, err := codec.Encode(nil, body)
	if err != nil {
		return nil, err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(packed))
	header.CRC = int32(crc32.ChecksumIEEE(packed))
	if header.DictionaryPageHeader.Valid {
		header.DictionaryPageHeader.V.NumValues = int32(p.levels)
	} else {
		header.DataPageHeader.V.NumValues = int32(p.levels)
		header.DataPageHeader.V.Statistics = format.Statistics{NullCount: p.nulls()}
	}
	stored, err = thrift.Marshal(protocol, header)
	return append(stored, packed...), err
}

func appendLevels(body, levels []byte, most int) ([]byte, error) {
	if len(levels) == 0 {
		return body, nil
	}
	encoded, err := levelEncoding(most).EncodeLevels(nil, levels)
	return append(binary.LittleEndian.AppendUint32(body, uint32(len(encoded))), encoded...), err
}
