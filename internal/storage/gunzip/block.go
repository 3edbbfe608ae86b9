package gunzip

import (
	"encoding/binary"
	"slices"
)

func (f *inflater) startBlock() error {
	header, err := f.take(3)
	if err != nil {
		return err
	}
	f.final, f.state = header&1 != 0, coded
	switch header >> 1 {
	case 0:
		return f.startStored()
	case 1:
		return f.useCodes(fixedLengths, len(literalMeanings))
	case 2:
		return f.readCodes()
	}
	return errBlock
}

func (f *inflater) startStored() error {
	var size [4]byte
	if err := f.readBytes(size[:]); err != nil {
		return err
	}
	n := binary.LittleEndian.Uint16(size[:])
	if n != ^binary.LittleEndian.Uint16(size[2:]) {
		return errBlock
	}
	f.state, f.left = stored, int(n)
	return nil
}

// fixedLengths are those of the literal code and then of the distance code.
var fixedLengths = slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8), run(5, 32))

func run(length uint8, n int) []uint8 { return slices.Repeat([]uint8{length}, n) }

func (f *inflater) useCodes(lengths []uint8, literals int) error {
	if !f.literals.build(lengths[:literals], literalMeanings[:]) || !f.distances.build(lengths[literals:], distanceMeanings[:]) {
		return errBlock
	}
	return nil
}

// The lengths of a block's codes are themselves coded: symbols to 15 are lengths, and the last three are runs.
var (
	lengthOrder = [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	runs        = [...]struct {
		least int
		extra uint32
	}{{3, 2}, {3, 3}, {11, 7}}
)

func (f *inflater) readCodes() error {
	sizes, err := f.take(14)
	if err != nil {
		return err
	}
	literals, distances := 257+sizes&31, 1+sizes>>5&31
	if literals > 286 || distances > 30 {
		return errBlock
	}
	var first [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:4+sizes>>10] {
		n, err := f.take(3)
		if err != nil {
			return err
		}
		first[symbol] = uint8(n)
	}
	if !f.literals.build(first[:], literalMeanings[:]) {
		return errBlock
	}
	var all [286 + 30]uint8
	lengths := all[:literals+distances]
	if err := f.readLengths(lengths); err != nil {
		return err
	}
	return f.useCodes(lengths, literals)
}

func (f *inflater) readLengths(lengths []uint8) error {
	for i := 0; i < len(lengths); {
		e := f.literals.find(f.peek())
		if err := f.skip(e.size()); err != nil {
			return err
		}
		symbol := uint8(e >> 16)
		if e&invalid != 0 || symbol == 16 && i == 0 {
			return errBlock
		}
		if symbol < 16 {
			lengths[i] = symbol
			i++
			continue
		}
		more, err := f.take(runs[symbol-16].extra)
		if err != nil {
			return err
		}
		end := i + runs[symbol-16].least + more
		if end > len(lengths) {
			return errBlock
		}
		for ; symbol == 16 && i < end; i++ { // the other two are runs of zero
			lengths[i] = lengths[i-1]
		}
		i = end
	}
	return nil
}
