package tokenizer

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

// sentencePieceModel is what encoding needs of a SentencePiece .model file.
type sentencePieceModel struct {
	pieces        []sentencePiece
	kind          uint64
	spaceAsSuffix bool
	charMap       []byte
	dummyPrefix   bool
	trimSpaces    bool
	escapeSpaces  bool
	denormalises  bool
}

type sentencePiece struct {
	text  string
	score float32
	kind  uint64
}

// The kinds of model and of piece, as the file numbers them.
const (
	modelUnigram = 1
	modelBPE     = 2

	pieceNormal  = 1
	pieceUnknown = 2
	pieceControl = 3
	pieceUser    = 4
)

// maxPieceBytes is SentencePiece's own limit on a piece.
const maxPieceBytes = 8000

func parseSentencePiece(data []byte) (*sentencePieceModel, error) {
	m := &sentencePieceModel{kind: modelUnigram, dummyPrefix: true, trimSpaces: true, escapeSpaces: true}
	whole := false // the trainer's settings follow the pieces
	err := eachField(data, func(f field) error {
		switch f.number {
		case 1:
			return m.readPiece(f.bytes)
		case 2:
			whole = true
			return eachField(f.bytes, m.readTrainerField)
		case 3:
			return eachField(f.bytes, m.readNormaliserField)
		case 5:
			return eachField(f.bytes, m.readDenormaliserField)
		}
		return nil
	})
	if err == nil && !whole {
		err = errors.New("no trainer settings")
	}
	if err != nil {
		return nil, fmt.Errorf("not a whole SentencePiece model (%w); fetch the file again", err)
	}
	return m, nil
}

func (m *sentencePieceModel) readPiece(data []byte) error {
	p := sentencePiece{kind: pieceNormal}
	err := eachField(data, func(f field) error {
		switch f.number {
		case 1:
			p.text = string(f.bytes)
		case 2:
			p.score = math.Float32frombits(uint32(f.value))
		case 3:
			p.kind = f.value
		}
		return nil
	})
	if err != nil {
		return err
	}
	if p.text == "" || len(p.text) > maxPieceBytes || !utf8.ValidString(p.text) || math.IsNaN(float64(p.score)) {
		return fmt.Errorf("piece %d has no valid text and score", len(m.pieces))
	}
	m.pieces = append(m.pieces, p)
	return nil
}

func (m *sentencePieceModel) readTrainerField(f field) error {
	switch f.number {
	case 3:
		m.kind = f.value
	case 24:
		m.spaceAsSuffix = f.value != 0
	}
	return nil
}

func (m *sentencePieceModel) readNormaliserField(f field) error {
	switch f.number {
	case 2:
		m.charMap = f.bytes
	case 3:
		m.dummyPrefix = f.value != 0
	case 4:
		m.trimSpaces = f.value != 0
	case 5:
		m.escapeSpaces = f.value != 0
	}
	return nil
}

func (m *sentencePieceModel) readDenormaliserField(f field) error {
	m.denormalises = m.denormalises || f.number == 2 && len(f.bytes) > 0
	return nil
}

// field is one field of a protocol buffer: a number in value, or a string or
// message in bytes.
type field struct {
	number protowire.Number
	value  uint64
	bytes  []byte
}

func eachField(data []byte, visit func(field) error) error {
	for len(data) > 0 {
		number, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			return protowire.ParseError(length)
		}
		_, _, tag := protowire.ConsumeTag(data)
		f, body := field{number: number}, data[tag:length]
		switch kind {
		case protowire.VarintType:
			f.value, _ = protowire.ConsumeVarint(body)
		case protowire.Fixed32Type:
			value, _ := protowire.ConsumeFixed32(body)
			f.value = uint64(value)
		case protowire.BytesType:
			f.bytes, _ = protowire.ConsumeBytes(body)
		}
		if err := visit(f); err != nil {
			return err
		}
		data = data[length:]
	}
	return nil
}
