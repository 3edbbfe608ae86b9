// Package score measures predicted keyphrases against gold ones as the SciBART
// paper does (Wu, Ahmad and Chang), a document at a time. docs/scoring.md gives
// the rules.
package score

import (
	"fmt"
	"strings"

	"paperpipe/internal/phrase/normalise"
	"paperpipe/paper"
)

// Protocol says what becomes of the accidents of the authors' script.
type Protocol string

const (
	// Paper gives the authors' numbers, and counts each accident that it meets.
	Paper Protocol = "paper"
	// Strict leaves the accidents out, and is otherwise the same.
	Strict Protocol = "strict"
)

// ParseProtocol checks the name of a protocol.
func ParseProtocol(name string) (Protocol, error) {
	if p := Protocol(name); p == Paper || p == Strict {
		return p, nil
	}
	return "", fmt.Errorf("unknown protocol %q: use %s or %s", name, Paper, Strict)
}

// SplitLine splits one line of predictions into phrases. It keeps empty pieces,
// which Paper counts as predictions.
func SplitLine(line string) []string {
	pieces := strings.Split(line, ";")
	for i, piece := range pieces {
		pieces[i] = strings.TrimSpace(piece)
	}
	return pieces
}

// Document holds the scores of one document.
type Document struct {
	id, file   string
	line       int64
	fields     []string
	normaliser normalise.Normaliser
	groups     [len(groupNames)]group
	gold       goldCounts
	met        [len(warnings)]int
}

// goldCounts describes gold phrases as the data set lists them, repeats included.
type goldCounts struct{ phrases, absent, words int }

// Score scores one document's predictions, best first, against its gold
// phrases. It changes neither, and is safe in parallel.
func Score(protocol Protocol, gold *paper.Paper, predictions []string) Document {
	r := newReader(protocol, gold)
	predicted := r.predictions(predictions)
	wanted := r.gold(predicted)

	d := Document{
		id: gold.ID, file: gold.SourceFile, line: gold.SourceLine, fields: gold.Fields,
		normaliser: r.normaliser, gold: countGold(wanted),
	}
	predicted, wanted = r.distinct(predicted), r.distinct(wanted)
	for g := range d.groups {
		d.groups[g] = scoreGroup(inGroup(wanted, g), inGroup(predicted, g))
	}
	d.met = r.met
	return d
}

func countGold(gold []keyphrase) goldCounts {
	var c goldCounts
	for _, k := range gold {
		if k.text == "" || k.text == peos {
			continue
		}
		c.phrases++
		c.words += len(strings.Fields(k.text))
		if !k.present {
			c.absent++
		}
	}
	return c
}

// Hits reports which of a document's predictions match one of its gold phrases.
func Hits(protocol Protocol, gold *paper.Paper, predictions []string) []bool {
	hits := make([]bool, len(predictions))
	for i := range predictions {
		hits[i] = Score(protocol, gold, predictions[i:i+1]).groups[all].at[atM].hits > 0
	}
	return hits
}
