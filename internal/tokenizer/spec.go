package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"paperpipe/internal/storage/rawjson"
)

// spec is tokenizer.json. Its padding and truncation are not read: they record
// how the tokenizer was last called, and transformers resets them too.
type spec struct {
	Added         []addedToken `json:"added_tokens"`
	Normaliser    *step        `json:"normalizer"`
	PreTokenizer  *step        `json:"pre_tokenizer"`
	Model         modelSpec    `json:"model"`
	PostProcessor *step        `json:"post_processor"`
	Decoder       *step        `json:"decoder"`
}

// step is a normaliser, pre-tokenizer, post-processor or decoder. Type says
// which of the other fields apply.
type step struct {
	Type string `json:"type"`

	Normalisers   []*step `json:"normalizers"`
	PreTokenizers []*step `json:"pretokenizers"`
	Processors    []*step `json:"processors"`

	CleanText    bool    `json:"clean_text"`
	ChineseChars bool    `json:"handle_chinese_chars"`
	StripAccents *bool   `json:"strip_accents"`
	Lowercase    bool    `json:"lowercase"`
	Charsmap     []byte  `json:"precompiled_charsmap"`
	Pattern      pattern `json:"pattern"`
	Content      string  `json:"content"`
	Prepend      string  `json:"prepend"`
	StripLeft    bool    `json:"strip_left"`
	StripRight   bool    `json:"strip_right"`

	AddPrefixSpace *bool  `json:"add_prefix_space"`
	UseRegex       *bool  `json:"use_regex"`
	Replacement    string `json:"replacement"`
	PrependScheme  string `json:"prepend_scheme"`
	Split          *bool  `json:"split"`

	CLS           []any                            `json:"cls"`
	SEP           []any                            `json:"sep"`
	Single        []templateItem                   `json:"single"`
	SpecialTokens map[string]struct{ IDs []int32 } `json:"special_tokens"`

	Prefix  string `json:"prefix"`
	Cleanup bool   `json:"cleanup"`
}

type pattern struct{ String, Regex string }

// templateItem is a mark, or else the place of the text.
type templateItem struct{ SpecialToken *struct{ ID string } }

// flatten lists the steps that s stands for, with sequences opened.
func (s *step) flatten() []*step {
	if s == nil {
		return nil
	}
	if s.Type != "Sequence" {
		return []*step{s}
	}
	var steps []*step
	for _, list := range [][]*step{s.Normalisers, s.PreTokenizers, s.Processors} {
		for _, child := range list {
			steps = append(steps, child.flatten()...)
		}
	}
	return steps
}

type modelSpec struct {
	Type         string    `json:"type"`
	Vocab        pieces    `json:"vocab"`
	Merges       mergeList `json:"merges"`
	UnkToken     string    `json:"unk_token"`
	UnkID        *int32    `json:"unk_id"`
	FuseUnk      bool      `json:"fuse_unk"`
	Prefix       string    `json:"continuing_subword_prefix"`
	Suffix       string    `json:"end_of_word_suffix"`
	MaxWordChars *int      `json:"max_input_chars_per_word"`
	Dropout      float64   `json:"dropout"`
	ByteFallback bool      `json:"byte_fallback"`
	IgnoreMerges bool      `json:"ignore_merges"`

	// byScore asks for SentencePiece's BPE, which has scores and no merge list.
	byScore bool
}

// kind returns the model's type, which older files leave to be inferred.
func (m *modelSpec) kind() string {
	switch {
	case m.Type != "":
		return m.Type
	case m.Merges != nil:
		return "BPE"
	case m.MaxWordChars != nil:
		return "WordPiece"
	case m.UnkID != nil:
		return "Unigram"
	default:
		return "WordLevel"
	}
}

// pieces is a model's vocabulary: in JSON either a map from piece to id or a
// list of pieces with scores.
type pieces struct {
	ids    map[string]int32
	scores []float64 // by id, for a list
}

func (p *pieces) UnmarshalJSON(data []byte) error {
	*p = pieces{}
	if !bytes.HasPrefix(data, []byte("[")) {
		return p.readMap(data)
	}
	var list [][2]any
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	for i, entry := range list {
		text, isText := entry[0].(string)
		score, isScore := entry[1].(float64)
		if !isText || !isScore {
			return fmt.Errorf("vocabulary entry %d is not a piece and a score", i)
		}
		p.add(text, score)
	}
	return nil
}

// readMap spares a well-formed map the reflection of encoding/json, which is most of the time of loading.
func (p *pieces) readMap(data []byte) error {
	text := rawjson.Value(data)
	p.ids = make(map[string]int32, bytes.Count(data, []byte(`":`)))
	plain := text.Kind() == rawjson.Map && utf8.Valid(data)
	text.Members(func(piece string, v rawjson.Value) {
		id, err := strconv.ParseInt(string(v), 10, 32)
		p.ids[piece], plain = int32(id), plain && err == nil
	})
	if plain {
		return nil
	}
	p.ids = nil
	return json.Unmarshal(data, &p.ids)
}

// add gives a piece the next id.
func (p *pieces) add(text string, score float64) {
	if p.ids == nil {
		p.ids = make(map[string]int32)
	}
	p.ids[text] = int32(len(p.scores))
	p.scores = append(p.scores, score)
}

// mergeList is quick on a well-formed list, as readMap is.
type mergeList []mergeSpec

func (l *mergeList) UnmarshalJSON(data []byte) error {
	text := rawjson.Value(data)
	plain := text.Kind() == rawjson.List && utf8.Valid(data)
	*l = mergeList{}
	text.Elements(func(v rawjson.Value) {
		var m mergeSpec
		n := 0
		v.Elements(func(piece rawjson.Value) {
			m[n%2], n, plain = piece.Text(), n+1, plain && piece.Kind() == rawjson.String
		})
		plain = plain && (n == 2 || v.Kind() == rawjson.String && m.parse(v.Text()) == nil)
		*l = append(*l, m)
	})
	if plain {
		return nil
	}
	*l = nil
	return json.Unmarshal(data, (*[]mergeSpec)(l))
}

// mergeSpec is a pair of pieces: in JSON either "a b" or ["a", "b"].
type mergeSpec [2]string

func (m *mergeSpec) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[2]string)(m))
	}
	var line string
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	return m.parse(line)
}

func (m *mergeSpec) parse(line string) error {
	var ok bool
	if m[0], m[1], ok = strings.Cut(line, " "); !ok {
		return fmt.Errorf("merge %.80q is not two pieces and a space", line)
	}
	return nil
}

// Parse reads the content of a tokenizer.json.
func Parse(tokenizerJSON []byte) (*Tokenizer, error) {
	s, err := parseSpec(tokenizerJSON)
	if err != nil {
		return nil, err
	}
	return build(s)
}

func parseSpec(data []byte) (*spec, error) {
	s := new(spec)
	if err := unmarshal(data, s); err != nil {
		return nil, err
	}
	// Our own tokenizer.json declares no added tokens, or the tokenizers library
	// would find them in papers. The layout says which they are.
	if len(s.Added) == 0 && hasSciBARTLayout(s.Model.Vocab) {
		s.Added = sciBARTSpecials()
	}
	return s, nil
}

// unmarshal is json.Unmarshal that bears a byte order mark and names the line
// of a syntax error.
func unmarshal(data []byte, v any) error {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	err := json.Unmarshal(data, v)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		return fmt.Errorf("line %d: %w; the file may be damaged, so fetch it again", line, err)
	}
	return err
}

const byteOrderMark = "\ufeff"

// orTrue reads an option that is on unless the file says otherwise.
func orTrue(option *bool) bool { return option == nil || *option }
