package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sources"
)

// phraseKeys are the keys that a JSON prediction's phrases may have, in order of
// preference and in any letter case. A * stands for any ending.
var phraseKeys = []string{"pred*", "generated*", "hypothes*", "keyphrases", "keywords", "keyword", "phrases"}

// loadFile reads a line of phrases a document, JSON Lines, or one JSON array.
func loadFile(path string, log *slog.Logger) (Predictions, error) {
	var lines []string
	if err := run.EachLine(path, func(_ int64, line string) error { lines = append(lines, line); return nil }); err != nil {
		return nil, err
	}
	return parseFile(vfs.Display(path), lines, log)
}

func parseFile(path string, lines []string, log *slog.Logger) (Predictions, error) {
	f := jsonFile{turns: inTurn{path: path}, keyed: newByID(path)}
	content := strings.TrimSpace(strings.Join(lines, "\n"))
	// A line of phrases may well open with [digit], but JSON goes on with a quote or a bracket.
	opening := strings.TrimLeft(content[min(1, len(content)):], " \t\n")
	if content == "" || !strings.Contains("{[", content[:1]) || strings.IndexAny(opening, `"{}[]`) != 0 {
		f.turns.lines = true
		for _, line := range lines {
			f.turns.phrases = append(f.turns.phrases, score.SplitLine(line))
		}
		return &f.turns, nil
	}

	unit := "line"
	var items []json.RawMessage
	if strings.IndexAny(opening, "{[") == 0 && json.Unmarshal([]byte(content), &items) == nil {
		unit, lines = "item", nil
		for _, item := range items {
			lines = append(lines, string(item))
		}
	}
	for i, line := range lines {
		if err := f.add(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s %s %d: %w", path, unit, i+1, err)
		}
	}
	if len(f.keyed.ids) > 0 {
		log.Info("joining predictions by id", "phrases_from", f.key)
		return f.keyed, nil
	}
	if f.key != "" {
		log.Warn("the predictions have no id, so they are taken in the gold's order", "phrases_from", f.key)
	}
	return &f.turns, nil
}

type jsonFile struct {
	turns inTurn
	keyed *byID
	key   string // where the latest object had its phrases
}

func (f *jsonFile) add(trimmed string) error {
	if trimmed == "" {
		return nil
	}
	id, phrases, err := f.parse(trimmed)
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

func (f *jsonFile) parse(line string) (id string, phrases []string, err error) {
	if line[0] == '[' {
		phrases, err = parsePhrases(json.RawMessage(line))
		return "", phrases, err
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		return "", nil, fmt.Errorf("not a JSON object: %w", err)
	}
	if raw := object[findKey(object, sources.IDKeys())]; raw != nil && json.Unmarshal(raw, &id) != nil {
		id = strings.TrimSuffix(string(raw), ".0") // a number, which pandas may have made a float
	}
	if f.key = findKey(object, phraseKeys); f.key == "" {
		return "", nil, fmt.Errorf("no phrases: the keys are %q, and one must be among %q", slices.Sorted(maps.Keys(object)), phraseKeys)
	}
	phrases, err = parsePhrases(object[f.key])
	return id, phrases, err
}

// findKey returns the object's spelling of the first of keys that it has, or "".
func findKey(object map[string]json.RawMessage, keys []string) string {
	names := slices.Sorted(maps.Keys(object))
	for _, key := range keys {
		prefix, open := strings.CutSuffix(key, "*")
		for _, name := range names {
			if lower := strings.ToLower(name); lower == key || open && strings.HasPrefix(lower, prefix) {
				return name
			}
		}
	}
	return ""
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
