package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/jobs"
	"paperpipe/internal/score"
)

// The keys of a JSON prediction, in order of preference and in any letter case.
var (
	idKeys     = []string{"id", "paper_id", "name"}
	phraseKeys = []string{"predictions", "prediction", "keyphrases", "keywords", "keyword", "phrases"}
)

// loadFile reads JSON Lines or a line of phrases a document, whichever the first line that is not blank is.
func loadFile(path string) (Predictions, error) {
	var f predictionsFile
	f.turns.path, f.keyed = path, newByID(path)
	if err := jobs.EachLine(path, func(_ int64, line string) error { return f.add(line) }); err != nil {
		return nil, err
	}
	if len(f.keyed.ids) > 0 {
		return f.keyed, nil
	}
	return &f.turns, nil
}

type predictionsFile struct {
	decided, isJSON bool
	turns           inTurn
	keyed           *byID
}

func (f *predictionsFile) add(line string) error {
	trimmed := strings.TrimSpace(line)
	if !f.decided && trimmed != "" {
		// A line of phrases may well open with [digit], but not with a quoted key or phrase.
		opening := strings.TrimLeft(trimmed[1:], " \t")
		f.decided = true
		f.isJSON = strings.Contains("{[", trimmed[:1]) && (strings.HasPrefix(opening, `"`) || json.Valid([]byte(trimmed)))
		if f.isJSON {
			f.turns.phrases = nil // blank lines before it were not documents after all
		}
	}
	if !f.isJSON {
		f.turns.phrases = append(f.turns.phrases, score.SplitLine(line))
		return nil
	}
	if trimmed == "" {
		return nil
	}
	id, phrases, err := parseJSON(trimmed)
	switch {
	case err != nil:
		return err
	case id == "" && len(f.keyed.ids) > 0, id != "" && len(f.turns.phrases) > 0:
		return errors.New("some predictions have an id and some have none; give one to all or to none")
	case id == "":
		f.turns.phrases = append(f.turns.phrases, phrases)
	case f.keyed.ids[id] != nil:
		return fmt.Errorf("id %q comes twice", id)
	default:
		f.keyed.ids[id] = &prediction{id: id, phrases: phrases}
	}
	return nil
}

func parseJSON(line string) (id string, phrases []string, err error) {
	if line[0] == '[' {
		phrases, err = parsePhrases(json.RawMessage(line))
		return "", phrases, err
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		return "", nil, fmt.Errorf("not a JSON object: %w", err)
	}
	if raw := lookUp(object, idKeys); raw != nil && json.Unmarshal(raw, &id) != nil {
		id = strings.TrimSuffix(string(raw), ".0") // a number, which pandas may have made a float
	}
	raw := lookUp(object, phraseKeys)
	if raw == nil {
		return "", nil, fmt.Errorf("no phrases: the keys are %q, and one must be among %q", slices.Sorted(maps.Keys(object)), phraseKeys)
	}
	phrases, err = parsePhrases(raw)
	return id, phrases, err
}

func lookUp(object map[string]json.RawMessage, keys []string) json.RawMessage {
	names := slices.Sorted(maps.Keys(object))
	for _, key := range keys {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) }); i >= 0 {
			return object[names[i]]
		}
	}
	return nil
}

func parsePhrases(raw json.RawMessage) ([]string, error) {
	var list []string
	if json.Unmarshal(raw, &list) == nil {
		return list, nil
	}
	var joined string
	if json.Unmarshal(raw, &joined) == nil {
		return score.SplitLine(joined), nil
	}
	return nil, errors.New("the phrases must be a list of strings, or one string joined by ';'")
}
