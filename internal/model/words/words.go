// Package words is the vocabulary of the generators that read whole words and can copy them.
//
// Past the vocabulary's own ids, each paper numbers the words that it alone has. A model
// reads all of those as Unknown, but can write one by pointing at it.
package words

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

const (
	// File is the vocabulary's name, in a model's folder and in shards.
	File = "words.json"
	// Version numbers that file.
	Version = 1
	// MaxWords bounds a vocabulary, its marks aside.
	MaxWords = 1_000_000

	maxFileBytes = 128 << 20
)

// The marks have the first ids. No text is ever read as one.
const (
	Pad int32 = iota
	Unknown
	Start
	End
	Separator // ends a phrase
	Null      // stands for no phrase
	Present   // opens a phrase that is in the paper
	Absent    // opens one that is not
	// First is the id of the commonest word.
	First
)

var marks = []string{"<pad>", "<unk>", "<s>", "</s>", "<sep>", "<null>", "<present>", "<absent>"}

// Vocabulary is immutable, and so safe for concurrent use.
type Vocabulary struct {
	spellings []string         // by id
	ids       map[string]int32 // of all but the marks
}

// New returns the vocabulary that has the marks and then these words.
func New(words []string) (*Vocabulary, error) {
	if len(words) > MaxWords {
		return nil, fmt.Errorf("it has over %d words", MaxWords)
	}
	v := &Vocabulary{slices.Concat(marks, words), make(map[string]int32, len(words))}
	for i, word := range words {
		if _, twice := v.ids[word]; twice || word == "" {
			return nil, fmt.Errorf("the word %.40q is empty or listed twice", word)
		}
		v.ids[word] = First + int32(i)
	}
	return v, nil
}

type stored struct {
	Version int      `json:"format_version"`
	Words   []string `json:"words"` // by id
}

// Load reads a vocabulary's file.
func Load(path string) (*Vocabulary, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is over %d MB, too large for a vocabulary", path, maxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v, err := Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

// Parse reads what Marshal wrote.
func Parse(content []byte) (*Vocabulary, error) {
	var s stored
	switch err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &s); {
	case s.Version > Version:
		return nil, fmt.Errorf("it has format version %d and this build reads up to %d; upgrade pipeline", s.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	case s.Version < 1 || len(s.Words) < len(marks) || !slices.Equal(s.Words[:First], marks):
		return nil, errors.New("it is not a vocabulary that pipeline wrote")
	}
	return New(s.Words[First:])
}

// Marshal returns the file's content, which has a word on each line.
func (v *Vocabulary) Marshal() []byte {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(stored{Version, v.spellings}) // strings always encode
	return content.Bytes()
}

// Size returns the number of ids, the marks included.
func (v *Vocabulary) Size() int { return len(v.spellings) }

// Digest tells vocabularies apart, however their files are laid out.
func (v *Vocabulary) Digest() string {
	return fmt.Sprintf("%016x", xxh3.HashString(strings.Join(v.spellings, "\n")))
}

// Source is a paper in a vocabulary's ids.
type Source struct {
	// IDs has one for each word, and then End. The paper's own words count up
	// from the vocabulary's size, in the order of their first occurrences.
	IDs []int32

	vocabulary *Vocabulary
	own        []string
	ownIDs     map[string]int32
}

// Read numbers a paper's words.
func (v *Vocabulary) Read(words []string) *Source {
	s := &Source{IDs: make([]int32, 0, len(words)+1), vocabulary: v, ownIDs: map[string]int32{}}
	for _, word := range words {
		id := s.ID(word)
		if id == Unknown {
			id = int32(v.Size() + len(s.own))
			s.own, s.ownIDs[word] = append(s.own, word), id
		}
		s.IDs = append(s.IDs, id)
	}
	s.IDs = append(s.IDs, End)
	return s
}

// ID returns that of a word, or Unknown if neither the vocabulary nor the paper has it.
func (s *Source) ID(word string) int32 {
	if id, ok := s.vocabulary.ids[word]; ok {
		return id
	}
	if id, ok := s.ownIDs[word]; ok {
		return id
	}
	return Unknown
}

// Word spells an id of the vocabulary or of the paper.
func (s *Source) Word(id int32) string {
	if own := int(id) - s.vocabulary.Size(); own >= 0 {
		return s.own[own]
	}
	return s.vocabulary.spellings[id]
}

// Below returns id, or Unknown if it is not below size.
func Below(id int32, size int) int32 {
	if int(id) >= size {
		return Unknown
	}
	return id
}
