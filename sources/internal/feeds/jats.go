package feeds

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"paperpipe/paper"
)

var jats = &xmlFormat{layout: "JATS", records: []string{"article"}, trim: frontMatter, read: readJATS}

func frontMatter(article string) string {
	if front, _, ok := strings.Cut(article, "</front>"); ok && strings.HasPrefix(article, "<article") {
		return front + "</front></article>"
	}
	return article
}

func readJATS(article element, p *paper.Paper) error {
	journal, meta := article.child("front", "journal-meta"), article.child("front", "article-meta")
	if !meta.exists() {
		return errors.New("the article has no <article-meta>")
	}
	id := func(kind string) string { return meta.where("article-id", "pub-id-type", kind).text() }
	p.DOI, p.PMID = findDOI(id("doi")), pmid(id("pmid"))
	p.ArxivID, _ = findArxiv("arXiv:" + id("arxiv"))
	if number := strings.TrimPrefix(cmp.Or(id("pmc"), id("pmcid")), "PMC"); isNumber(number) {
		p.ID = "PMC" + number
	}
	_, version, _ := strings.Cut(id("pmcid-ver"), ".")
	p.Version, _ = strconv.Atoi(version)
	p.Updated = revised(jatsDate(meta.child("pub-history").where("event", "event-type", "pmc-last-change").child("date")))
	p.Venue = cmp.Or(journal.child("journal-title-group", "journal-title").text(), journal.child("journal-title").text(),
		journal.where("journal-id", "journal-id-type", "nlm-ta").text())
	setPublished(p, jatsPublished(meta)...)
	p.Fields = jatsFields(meta.child("article-categories"))

	language := languageOf(article, "en")
	abstract := jatsAbstract(meta, language)
	p.Abstract = jatsAbstractText(abstract)
	p.Title = jatsTitle(meta.child("title-group"), language, languageOf(abstract, language))
	setKeywords(p, jatsKeywords(meta, language, languageOf(abstract, language)))
	return nil
}

func languageOf(e element, inherited string) string {
	code, _, _ := strings.Cut(strings.ToLower(cmp.Or(e.attribute("xml:lang"), inherited)), "-")
	if code == "eng" {
		return "en"
	}
	return code
}

// jatsAbstract prefers the abstract proper to a teaser, highlights or a lay summary, and then English to other languages.
func jatsAbstract(meta element, language string) (best element) {
	bestRank := 0
	for e := range meta.children {
		if name := e.name(); name != "abstract" && name != "trans-abstract" || e.text() == "" {
			continue
		}
		rank := 1
		if kind := strings.ToLower(e.attribute("abstract-type")); kind == "" || mainAbstracts[kind] {
			rank += 4
		} else if kind == "summary" {
			rank++
		}
		if languageOf(e, language) == "en" && (e.name() == "abstract" || e.attribute("xml:lang") != "") {
			rank += 2
		}
		if rank > bestRank {
			best, bestRank = e, rank
		}
	}
	return best
}

var mainAbstracts = setOf("abstract main normal standard structured author section")

// jatsAbstractText leaves out the heading of the whole abstract.
func jatsAbstractText(abstract element) string {
	w := textWriter{markup: true}
	for e := range abstract.children {
		if e.name() != "title" {
			w.node(e)
		}
	}
	return squeeze(w.String())
}

// jatsTitle returns the title in the wanted language, if there is one.
func jatsTitle(titles element, language, wanted string) string {
	title, subtitle := titles.child("article-title"), titles.child("subtitle")
	if languageOf(title, language) != wanted {
		for e := range titles.children {
			if e.name() == "trans-title" && languageOf(e, "") == wanted {
				title, subtitle = e, element{}
			} else if t := e.child("trans-title"); t.exists() && languageOf(t, languageOf(e, "")) == wanted {
				title, subtitle = t, e.child("trans-subtitle")
			}
		}
	}
	if subtitle.text() == "" {
		return title.prose()
	}
	return strings.TrimSpace(heading(title.prose()) + subtitle.prose())
}

// jatsKeywords takes the groups that are the authors', in the wanted language. Other types hold
// abbreviations, classification codes, MeSH headings and publishers' subject terms.
func jatsKeywords(meta element, language, wanted string) (keywords []string) {
	for group := range meta.all("kwd-group") {
		kind := strings.ToLower(cmp.Or(group.attribute("kwd-group-type"), group.child("title").text(), group.child("label").text()))
		named := kind == "" || strings.Contains(kind, "author") || strings.HasPrefix(strings.ReplaceAll(kind, " ", ""), "keyword") || kind == "kwd"
		if !named || group.attribute("vocab") != "" && group.attribute("vocab") != "uncontrolled" || languageOf(group, language) != wanted {
			continue
		}
		for keyword := range group.all("kwd") {
			keywords = appendText(keywords, keyword.text())
		}
	}
	return keywords
}

// jatsFields returns the broadest subjects. Other groups name the article's type or the journal's section.
func jatsFields(categories element) (fields []string) {
	const most = 100
	for group := range categories.all("subj-group") {
		kind := strings.ToLower(group.attribute("subj-group-type"))
		if !strings.HasPrefix(kind, "discipline") && kind != "subject" && kind != "hwp-journal-coll" {
			continue
		}
		for subject := range group.all("subject") {
			if name := subject.text(); len(fields) < most && !slices.Contains(fields, name) {
				fields = appendText(fields, name)
			}
		}
	}
	return fields
}

// jatsPublished returns the dates of publication, the issue's first, as PubMed has them.
func jatsPublished(meta element) []string {
	var issue, others []string
	for e := range meta.all("pub-date") {
		switch kind := cmp.Or(e.attribute("pub-type"), e.attribute("date-type")); {
		case strings.HasPrefix(kind, "pmc-"), strings.HasPrefix(kind, "nihms-"), kind == "update", kind == "retracted":
		case kind == "ppub", kind == "collection", e.attribute("publication-format") == "print":
			issue = append(issue, jatsDate(e))
		default:
			others = append(others, jatsDate(e))
		}
	}
	return append(issue, others...)
}

func jatsDate(e element) string {
	if !e.child("year").exists() {
		return e.attribute("iso-8601-date")
	}
	return e.child("year").text() + " " + e.child("month").text() + " " + e.child("day").text()
}
