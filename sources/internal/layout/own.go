package layout

import "paperpipe/paper"

// ownDocuments is the table that prep writes.
var ownDocuments = &layout{
	name:    "prep documents",
	keys:    []string{"source_file", "labelled", "tokenised", "news", "id_scheme", "author_labelled"},
	matches: func(r Record) bool { return r.has("labelled", "tokenised", "abstract") },
	read: func(r Record, p *paper.Paper) error {
		p.Scheme = r.Get("id_scheme").Text()
		p.Labelled, p.AuthorKeywords = isTrue(r, "labelled"), isTrue(r, "author_labelled")
		p.Tokenised = isTrue(r, "tokenised")
		p.News = isTrue(r, "news")
		if p.Tokenised { // where an empty phrase counts
			p.Gold = exactPhrases(r.Get("keywords"), p.Gold)
		}
		return nil
	},
}

// ownPapers is the table that keyphrase writes. Its keyphrases are predictions.
var ownPapers = &layout{
	name:    "keyphrase papers",
	keys:    []string{"text_hash", "source_id"},
	matches: func(r Record) bool { return r.has("text_hash", "keyphrases", "abstract") },
	columns: map[field][]string{goldField: nil},
	read: func(r Record, p *paper.Paper) error {
		if r.Get("source_id").Text() == p.ID { // the scheme is that of the source's id
			p.Scheme = r.Get("id_scheme").Text()
		}
		p.Tokenised = isTrue(r, "tokenised")
		p.News = isTrue(r, "news")
		return nil
	},
}

// isTrue also takes the spellings that an export to CSV gives.
func isTrue(r Record, key string) bool {
	v := r.Get(key)
	return v == "true" || Key(v.Text()) == "true"
}
