package run

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"paperpipe/internal/identity"
	"paperpipe/internal/storage/decompress"
	"paperpipe/internal/storage/vfs"
)

// idColumns are the columns or keys of a list that name a paper, in lower case and without punctuation.
// Each gives the id in a spelling that shows its scheme.
var idColumns = func() map[string]func(string) string {
	prefixed := func(prefix string, tidy func(string) string) func(string) string {
		return func(id string) string {
			if id = tidy(id); id == "" {
				return ""
			}
			return prefix + id
		}
	}
	arxiv := func(s string) string { id, _ := identity.Arxiv(s); return id }
	columns := map[string]func(string) string{}
	for names, spell := range map[string]func(string) string{
		"id ids paperid workid docid documentid articleid uid eid ut openalexid": func(id string) string { return id },
		"doi dois originalpaperdoi":                 identity.DOI,
		"pmid pmids pubmedid originalpaperpubmedid": prefixed(pmidPrefix, identity.PMID),
		"arxiv arxivid":                             arxiv,
		"corpusid":                                  prefixed("corpusid:", identity.Key),
	} {
		for name := range strings.FieldsSeq(names) {
			columns[name] = spell
		}
	}
	return columns
}()

const pmidPrefix = "pmid:"

func idColumn(name string) func(string) string {
	return idColumns[strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)]
}

// listedID is an entry of a list. A plain one has no column's name to say what kind of id it is.
type listedID struct {
	id    string
	plain bool
}

// readIDList reads a list of papers, or a folder of lists: an id a line, a table with a header, or JSON Lines.
func readIDList(name string, add func(listedID)) error {
	info, err := vfs.Stat(name)
	if err != nil {
		return Named(err)
	}
	if !info.IsDir() {
		return readIDFile(name, add)
	}
	files, err := vfs.Files(name)
	for i := 0; i < len(files) && err == nil; i++ {
		if !strings.HasPrefix(path.Base(files[i]), ".") {
			err = readIDFile(vfs.Join(name, files[i]), add)
		}
	}
	return err
}

func readIDFile(name string, add func(listedID)) error {
	f, err := decompress.OpenText(name)
	if err != nil {
		return Named(err)
	}
	defer f.Close()
	text := bufio.NewReaderSize(f, 64<<10)
	start, _ := text.Peek(text.Size()) // the reading below meets any error again
	first, _, _ := strings.Cut(strings.TrimSpace(string(start)), "\n")
	addCell := func(spell func(string) string, cell string) {
		if spell == nil || identity.IsPlaceholder(cell) {
			return
		}
		if id := spell(strings.TrimSpace(cell)); id != "" {
			add(listedID{id: id})
		}
	}
	if strings.HasPrefix(first, `{"`) || strings.HasPrefix(first, `{ `) {
		err = readIDObjects(text, addCell)
	} else if separator, ok := tableSeparator(first); ok {
		err = readIDTable(text, separator, addCell)
	} else {
		err = eachLine(text, func(_ int64, line string) error {
			id := strings.TrimSpace(line)
			if len(id) >= 2 && id[0] == '"' && id[len(id)-1] == '"' { // as a spreadsheet saves it
				id = strings.ReplaceAll(id[1:len(id)-1], `""`, `"`)
			}
			if id != "" {
				add(listedID{id, true})
			}
			return nil
		})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", vfs.Display(name), err)
	}
	return nil
}

// tableSeparator reports whether a line is a header with a column of ids.
func tableSeparator(line string) (rune, bool) {
	for _, separator := range "\t;," {
		cells := strings.Split(line, string(separator))
		if (len(cells) > 1 || separator == ',') && slices.ContainsFunc(cells, func(cell string) bool { return idColumn(cell) != nil }) {
			return separator, true
		}
	}
	return 0, false
}

func readIDTable(text io.Reader, separator rune, add func(spell func(string) string, cell string)) error {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.LazyQuotes = separator, -1, separator == '\t'
	header, err := rows.Read()
	columns := make([]func(string) string, len(header))
	for i, name := range header {
		columns[i] = idColumn(name)
	}
	for err == nil {
		var row []string
		row, err = rows.Read()
		for i, cell := range row[:min(len(row), len(columns))] {
			add(columns[i], cell)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func readIDObjects(text io.Reader, add func(spell func(string) string, cell string)) error {
	return eachLine(text, func(_ int64, line string) error {
		if strings.TrimSpace(line) == "" {
			return nil
		}
		var object map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			return err
		}
		maps.DeleteFunc(object, func(key string, _ json.RawMessage) bool { return idColumn(key) == nil })
		if len(object) == 0 {
			return errors.New("no key such as id, doi, pmid or corpusid names a paper")
		}
		for key, value := range object {
			var cell string
			if json.Unmarshal(value, &cell) != nil {
				cell = string(value) // a number
			}
			add(idColumn(key), cell)
		}
		return nil
	})
}
