// Package stages holds the steps that prep applies to each paper, for use in a
// pipeline of your own. Each works on a batch in place, moves what it drops to
// the batch's rejects, and is safe to run with many workers.
package stages

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/stages/internal/dedup"
	"paperpipe/stages/internal/language"
	"paperpipe/stages/internal/text"
)

// Stage is a step over a batch of papers.
type Stage = pipeline.Stage[paper.Batch, paper.Batch]

// Version changes whenever the same paper would be cleaned, filtered or matched differently.
const Version = text.Version*1e4 + language.Version*1e2 + dedup.Version

// RepairText is Repair for one text.
func RepairText(s string) string { return text.Repair(s) }

// ParseLanguage checks a code for Language, and returns its usual spelling.
func ParseLanguage(code string) (string, error) { return language.Parse(code) }

// Check makes a stage of a function over one paper, which may change the paper
// and returns a reason to reject it, or "" to keep it.
func Check(check func(p *paper.Paper) (reason, detail string)) Stage {
	return func(_ context.Context, b paper.Batch) (paper.Batch, error) {
		b.Filter(check)
		return b, nil
	}
}

// Repair mends encoding, markup and white space in title and abstract, and
// rejects a paper with no abstract as "no_abstract".
func Repair() Stage {
	return Check(func(p *paper.Paper) (string, string) {
		p.Title, p.Abstract = text.Repair(p.Title), text.Repair(p.Abstract)
		if p.Abstract == "" {
			return "no_abstract", "the record has no abstract"
		}
		return "", ""
	})
}

// Language sets each paper's Lang, and rejects as "language" those not in the
// language of an ISO 639 code. "any" keeps all. An unknown code fails the stream.
func Language(code string) Stage {
	want, err := language.Parse(code)
	if err != nil {
		return func(_ context.Context, b paper.Batch) (paper.Batch, error) { return b, err }
	}
	return Check(func(p *paper.Paper) (string, string) {
		if p.Lang = language.Detect(p.Title, p.Abstract); want != language.Any && p.Lang != want {
			return "language", "detected " + p.Lang + ", not " + want
		}
		return "", ""
	})
}

// CleanOptions say what Clean does beyond removing URLs and e-mail addresses.
// The zero value does nothing more.
type CleanOptions struct {
	ASCII       bool // fold to ASCII, except a paper in a script such as Chinese or Arabic
	StripPhones bool // remove phone numbers

	// Limits on the cleaned abstract; 0 means none.
	MinWords int     // fewer is "too_short"
	MaxWords int     // more is "too_long"
	MaxNoise float64 // a greater share of garbled words is "noise"
}

// Clean removes URLs and e-mail addresses from repaired papers and applies the
// options. A paper with nothing left of its abstract is "no_abstract".
func Clean(o CleanOptions) Stage {
	return Check(func(p *paper.Paper) (string, string) {
		if p.Title, p.Abstract = text.Strip(p.Title, o.StripPhones), text.Strip(p.Abstract, o.StripPhones); o.ASCII {
			fold(p)
		}
		if p.Abstract == "" {
			return "no_abstract", "cleaning left nothing of the abstract"
		}
		words := strings.Count(p.Abstract, " ") + 1
		switch {
		case words < o.MinWords:
			return "too_short", fmt.Sprintf("%d words; the least is %d", words, o.MinWords)
		case o.MaxWords > 0 && words > o.MaxWords:
			return "too_long", fmt.Sprintf("%d words; the most is %d", words, o.MaxWords)
		case o.MaxNoise > 0:
			if noise := text.Noise(p.Abstract); noise > o.MaxNoise {
				return "noise", fmt.Sprintf("noise is %.2f; the most is %.2f", noise, o.MaxNoise)
			}
		}
		return "", ""
	})
}

// fold spares a foreign paper in a script that has no ASCII spelling here, which it would erase.
func fold(p *paper.Paper) {
	folded := text.Fold(p.Abstract)
	if p.Lang != "en" && len(folded) < utf8.RuneCountInString(p.Abstract)*3/4 {
		return
	}
	p.Title, p.Abstract = text.Fold(p.Title), folded
}
