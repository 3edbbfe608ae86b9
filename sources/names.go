package sources

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"paperpipe/internal/storage/vfs"
)

func hidden(base string) bool {
	return strings.HasPrefix(base, ".") || base == "__MACOSX" || base == "_temporary" || base == "_work"
}

// sideFiles are the files that travel with data and are not data.
var sideFiles = []struct {
	what string
	name *regexp.Regexp
}{
	{"a README", regexp.MustCompile(`^(read_?me([._-].*)?|(changelog|citation|authors)(\.(txt|md|cff|bib))?)$`)},
	{"a licence", regexp.MustCompile(`^(licen[cs]es?|copying|notice)(-(mit|apache|cc|odc)[\w.-]*)?(\.(txt|md|rst|html|pdf))?$`)},
	{"a checksum", regexp.MustCompile(`(^|\.)(md5|sha\d*|checksum)(sum)?s?(\.txt)?$|\.(crc|sig|asc)$`)},
	{"a manifest", regexp.MustCompile(`(^|[._-])manifest(\.\w+)?$|^(dataset_infos?|dataset_dict)\.json$|^_(success|(common_)?metadata)$`)},
	{"a provider's notes or list of files", regexp.MustCompile(`^release_?notes(\.\w+)?$|\.filelist\.(csv|txt)$|^pubmed\w+_stats\.html$`)},
	{"a system file", regexp.MustCompile(`^(thumbs\.db|desktop\.ini|~\$.*)$`)},
	{"still being written", regexp.MustCompile(`\.(part|partial|tmp|crdownload|aria2)$`)},
}

// notData says what a file is if its name shows that it holds no papers, and otherwise returns "".
func notData(name string) string {
	base := bare(path.Base(name))
	for _, side := range sideFiles {
		if side.name.MatchString(base) {
			return side.what
		}
	}
	if pmcFolder.MatchString(name) && !pmcArticle.MatchString(base) {
		return "a figure or supplement of an article"
	}
	return ""
}

// A package from PubMed Central is a folder in which every file but the article is a figure or a supplement.
var (
	pmcFolder  = regexp.MustCompile(`(^|/)PMC\d+(\.\d+)?/[^/]+$`)
	pmcArticle = regexp.MustCompile(`\.nxml$|^pmc[\d.]+\.xml$`)
)

// validName makes a file's name fit to store.
func validName(name string) string { return strings.ToValidUTF8(name, "\ufffd") }

// distinguish puts parent folders before names that collide, until none do.
func distinguish(files []*file) {
	for _, f := range files {
		f.name = validName(f.name)
	}
	for again := true; again; {
		again = false
		byName := map[string][]*file{}
		for _, f := range files {
			byName[f.name] = append(byName[f.name], f)
		}
		for _, same := range byName {
			if len(same) > 1 {
				again = true
				lengthen(same)
			}
		}
	}
}

// lengthen numbers the files if their paths have no more folders to give.
func lengthen(same []*file) {
	grew := false
	for _, f := range same {
		abs, _ := vfs.Abs(f.Path)
		if vfs.IsURL(abs) {
			_, abs, _ = strings.Cut(abs, "://")
		}
		steps := strings.Split(strings.TrimPrefix(filepath.ToSlash(abs), "/"), "/")
		if parent := len(steps) - strings.Count(f.name, "/") - 2; parent >= 0 && !f.spooled {
			f.name, grew = validName(steps[parent])+"/"+f.name, true
		}
	}
	for i := 1; i < len(same) && !grew; i++ {
		same[i].name = fmt.Sprintf("%s (%d)", same[i].name, i+1)
	}
}

var (
	deletionWord = regexp.MustCompile(`(?i)(^|[^a-z])delet(e|es|ed|ions?)([^a-z]|$)`)
	otherDataSet = regexp.MustCompile(`(?i)(^|[^a-z])(tldrs|embeddings)([^a-z]|$)`)
)

// namesDeletions says whether a file's name, or that of one of the two folders above
// it, marks it as a list of deleted papers, as in deletes/abstracts/part0.gz.
func namesDeletions(name, location string) bool {
	steps := strings.Split(filepath.ToSlash(location), "/")
	name += "/" + path.Join(steps[max(0, len(steps)-3):]...)
	return deletionWord.MatchString(name) && !otherDataSet.MatchString(name)
}
