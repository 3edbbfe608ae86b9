package tokenizer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// defaultSentinels is how many <extra_id_N> tokens T5 has unless told otherwise.
const defaultSentinels = 100

// settings is what transformers saves beside a vocabulary, in
// tokenizer_config.json, special_tokens_map.json and added_tokens.json.
type settings struct {
	Class          string  `json:"tokenizer_class"`
	Lowercase      *bool   `json:"do_lower_case"`
	StripAccents   *bool   `json:"strip_accents"`
	ChineseChars   *bool   `json:"tokenize_chinese_chars"`
	AddPrefixSpace *bool   `json:"add_prefix_space"`
	Sentinels      *uint16 `json:"extra_ids"`

	Added      map[int32]addedToken `json:"added_tokens_decoder"`
	Additional tokenNames           `json:"additional_special_tokens"`
	Extra      tokenNames           `json:"extra_special_tokens"`
	BOS        tokenNames           `json:"bos_token"`
	EOS        tokenNames           `json:"eos_token"`
	Unknown    tokenNames           `json:"unk_token"`
	Separator  tokenNames           `json:"sep_token"`
	Pad        tokenNames           `json:"pad_token"`
	Classifier tokenNames           `json:"cls_token"`
	Mask       tokenNames           `json:"mask_token"`

	addedIDs map[string]int32 // the older form of Added
}

// tokenNames is in JSON a string, an added token, or a list of either.
type tokenNames []addedToken

func (n *tokenNames) UnmarshalJSON(data []byte) error {
	items := []json.RawMessage{data}
	if bytes.HasPrefix(data, []byte("[")) {
		items = nil
		if err := json.Unmarshal(data, &items); err != nil {
			return err
		}
	}
	for _, item := range items {
		var token addedToken
		var into any = &token
		if bytes.HasPrefix(item, []byte(`"`)) {
			into = &token.Content
		}
		if err := json.Unmarshal(item, into); err != nil {
			return err
		}
		if token.Special = true; token.Content != "" {
			*n = append(*n, token)
		}
	}
	return nil
}

func (l *loader) settings(dir string) (*settings, error) {
	c := new(settings)
	for _, file := range []struct {
		name string
		into any
	}{{"special_tokens_map.json", c}, {"tokenizer_config.json", c}, {"added_tokens.json", &c.addedIDs}} {
		if path := filepath.Join(dir, file.name); exists(path) {
			if err := l.read(path, func(data []byte) error { return unmarshal(data, file.into) }); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

func (c *settings) sentinels() int {
	if c.Sentinels == nil {
		return defaultSentinels
	}
	return int(*c.Sentinels)
}

// apply lets the settings override the spec, as they do in transformers.
func (c *settings) apply(s *spec) {
	if n := s.Normaliser; n != nil && n.Type == "BertNormalizer" {
		n.Lowercase = *cmp.Or(c.Lowercase, &n.Lowercase)
		n.ChineseChars = *cmp.Or(c.ChineseChars, &n.ChineseChars)
		n.StripAccents = cmp.Or(c.StripAccents, n.StripAccents)
	}
	if p := s.PreTokenizer; p != nil && p.Type == "ByteLevel" {
		p.AddPrefixSpace = cmp.Or(c.AddPrefixSpace, p.AddPrefixSpace)
	}
	if steps := s.Normaliser.flatten(); strings.HasPrefix(c.Class, "T5Tokenizer") && len(steps) > 0 && steps[0].Type == "Precompiled" {
		s.useT5Steps(steps[0].Charsmap)
	}
	s.Added = c.mergeAdded(s.Added)
}

// mergeAdded extends a spec's added tokens with those of the settings: first
// the ones with ids, in their order, then any special token still missing.
func (c *settings) mergeAdded(added []addedToken) []addedToken {
	index := make(map[string]int)
	for i, token := range added {
		index[token.Content] = i
	}
	put := func(token addedToken, replace bool) {
		if i, ok := index[token.Content]; !ok {
			index[token.Content] = len(added)
			added = append(added, token)
		} else if replace {
			added[i] = token
		}
	}
	named := slices.Concat(c.BOS, c.EOS, c.Unknown, c.Separator, c.Pad, c.Classifier, c.Mask, c.Additional, c.Extra)
	numbered := c.Added
	if len(numbered) == 0 {
		numbered = olderAdded(c.addedIDs, named)
	}
	for _, id := range slices.Sorted(maps.Keys(numbered)) {
		token := numbered[id]
		token.ID = &id
		put(token, len(c.Added) > 0)
	}
	for _, token := range named {
		put(token, false)
	}
	return added
}

// olderAdded reads added_tokens.json, where a token is special if the other
// files name it.
func olderAdded(ids map[string]int32, named []addedToken) map[int32]addedToken {
	added := make(map[int32]addedToken, len(ids))
	for content, id := range ids {
		added[id] = addedToken{Content: content, Normalised: true}
	}
	for _, token := range named {
		if id, ok := ids[token.Content]; ok {
			added[id] = token
		}
	}
	return added
}
