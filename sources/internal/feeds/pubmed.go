package feeds

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"paperpipe/paper"
)

var (
	pubMed = pubMedFormat("PubmedArticle", "PubmedBookArticle")
	// bareCitations are MEDLINE's files until 2016, and the Bookshelf's.
	bareCitations = pubMedFormat("MedlineCitation", "BookDocument")
)

func pubMedFormat(records ...string) *xmlFormat {
	return &xmlFormat{
		layout: "PubMed", records: records, read: readPubMed,
		deletions: []string{"DeleteCitation", "DeleteDocument"}, deleted: "PMID",
	}
}

var errNoPMID = errors.New("the record has no PMID")

func readPubMed(record element, p *paper.Paper) error {
	citation := record
	switch record.name() {
	case "PMID":
		return readDeletion(record, p)
	case "PubmedArticle":
		citation = record.child("MedlineCitation")
	case "PubmedBookArticle":
		citation = record.child("BookDocument")
	}
	id := citation.child("PMID")
	if p.PMID = pmid(id.text()); p.PMID == "" {
		return errNoPMID
	}
	p.ID, p.Scheme = p.PMID, paper.SchemePMID
	p.Version, _ = strconv.Atoi(id.attribute("Version"))
	p.Updated = revised(pubMedDate(citation.child("DateRevised")))

	article, book := citation.child("Article"), citation.child("Book")
	if book.exists() {
		article = citation
		p.Venue = book.child("BookTitle").text()
		setPublished(p, pubMedDate(book.child("PubDate")), pubMedDate(citation.child("ContributionDate")))
	} else {
		p.Venue = cmp.Or(article.child("Journal", "Title").text(), citation.child("MedlineJournalInfo", "MedlineTA").text())
		setPublished(p, pubMedDate(article.child("Journal", "JournalIssue", "PubDate")), pubMedDate(article.child("ArticleDate")))
	}
	p.Title = pubMedTitle(article.child("ArticleTitle").prose(), article.child("VernacularTitle").prose(), book.child("BookTitle").prose())
	p.Abstract = pubMedAbstract(article.child("Abstract"))
	for other := range citation.all("OtherAbstract") {
		if p.Abstract == "" && cmp.Or(other.attribute("Language"), "eng") == "eng" {
			p.Abstract = pubMedAbstract(other)
		}
	}
	p.DOI = pubMedDOI(record, article)

	var keywords []string
	for group := range citation.all("KeywordList") {
		if group.attribute("Owner") == authorsKeywords {
			for keyword := range group.all("Keyword") {
				keywords = appendText(keywords, keyword.text())
			}
		}
	}
	setKeywords(p, keywords)
	return nil
}

// authorsKeywords is the owner of the keywords that came from the publisher. All other owners are indexers.
const authorsKeywords = "NOTNLM"

// readDeletion reads one PMID of a DeleteCitation. The paper outlives the deletion of a later
// version, which therefore gets PubMed's own name for that version, and matches no paper.
func readDeletion(id element, p *paper.Paper) error {
	number := pmid(id.text())
	if number == "" {
		return errNoPMID
	}
	if version, _ := strconv.Atoi(id.attribute("Version")); version > 1 {
		return deletion(p, number+"."+strconv.Itoa(version), "")
	}
	return deletion(p, number, paper.SchemePMID)
}

func pubMedTitle(english, original, book string) string {
	if strings.EqualFold(strings.TrimSuffix(english, "."), "[Not Available]") {
		english = ""
	}
	return cmp.Or(english, original, book)
}

func pubMedAbstract(abstract element) string {
	var sections []string
	for section := range abstract.all("AbstractText") {
		text := section.prose()
		if label := squeeze(section.attribute("Label")); label != "" && label != "UNLABELLED" {
			text = heading(label) + text
		}
		sections = appendText(sections, text)
	}
	return strings.Join(sections, " ")
}

// pubMedDOI keeps clear of the reference list, which has ids of the same name.
func pubMedDOI(record, article element) string {
	for _, holder := range []element{record.child("PubmedData"), record.child("PubmedBookData"), article} {
		if doi := findDOI(holder.child("ArticleIdList").where("ArticleId", "IdType", "doi").text()); doi != "" {
			return doi
		}
	}
	for location := range article.all("ELocationID") {
		if location.attribute("EIdType") == "doi" && location.attribute("ValidYN") != "N" {
			return findDOI(location.text())
		}
	}
	return ""
}

func pubMedDate(e element) string {
	return cmp.Or(e.child("MedlineDate").text(), e.child("Year").text()+" "+e.child("Month").text()+" "+e.child("Day").text())
}
