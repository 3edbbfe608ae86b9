package run

import (
	"encoding/binary"

	"paperpipe/internal/storage/spill"
)

// Position numbers a staged paper. Positions ascend in input order.
type Position uint64

const rowBits = 24 // a segment has far fewer rows

// At returns the position of a row of a segment.
func At(segment, row int) Position { return Position(segment)<<rowBits | Position(row) }

// Segment returns the index of the paper's segment.
func (p Position) Segment() int { return int(p >> rowBits) }

// Row returns the paper's index in its segment.
func (p Position) Row() int { return int(p & (1<<rowBits - 1)) }

// Append adds the position to a sort record, in eight bytes that sort as it does.
func (p Position) Append(record []byte) []byte {
	return binary.BigEndian.AppendUint64(record, uint64(p))
}

// PositionIn reads the position that a record starts with.
func PositionIn(record []byte) Position { return Position(binary.BigEndian.Uint64(record)) }

// Ruling is what a sort record says about one row of a segment.
type Ruling struct {
	Row    int
	Fields []string
}

// BySegment takes records that hold a position and then fields, and calls visit
// once for each of the segments, in order, with those on its rows.
func BySegment(sorter *spill.Sorter, segments int, visit func(segment int, rulings []Ruling) error) error {
	var rulings []Ruling
	current := 0
	advance := func(to int) error {
		for ; current < to; current++ {
			if err := visit(current, rulings); err != nil {
				return err
			}
			rulings = nil
		}
		return nil
	}
	err := sorter.Each(func(record []byte) error {
		at := PositionIn(record)
		err := advance(at.Segment())
		rulings = append(rulings, Ruling{at.Row(), spill.Fields(record[8:])})
		return err
	})
	if err != nil {
		return err
	}
	return advance(segments)
}
