package sources

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"paperpipe/paper"
)

func TestJoinAccountsForEveryRow(t *testing.T) {
	papers := `{"corpusid":10,"title":"Old"}` + "\n" + `{"corpusid":9,"title":"Alone"}` + "\n{bad\n" + `{"corpusid":10,"title":"New","year":2001,"updated":"2020-01-01"}`
	abstracts := `{"corpusid":11,"abstract":"Untitled"}` + "\n" + `{"corpusid":"10","abstract":"A","updated":"2021-01-01"}`
	b := must(files{"p": papers, "a": abstracts}.read(t))
	equal(t, brief(b), "p:2 9, a:2 10, a:1 11, p:3 malformed")
	want := []paper.Paper{
		{ID: "9", Scheme: "s2", Title: "Alone"}, {ID: "10", Scheme: "s2", Title: "New", Abstract: "A", Year: 2001, Updated: "2021-01-01"},
		{ID: "11", Scheme: "s2", Abstract: "Untitled"},
	}
	equal(t, unplaced(b.Papers), want)
	equal(t, unplaced(must(files{"x": tarred("a", abstracts, "p", papers)}.read(t)).Papers), want)

	cut := gzipped(abstracts + "\n")
	b, err := files{"p": papers, "a": cut[:len(cut)-2]}.read(t)
	says(t, err, "a is damaged after line 2")
	equal(t, unplaced(b.Papers), want)
}

func TestJoinDoesNotDependOnMemory(t *testing.T) {
	const n = 3000
	random := rand.New(rand.NewPCG(3, 4))
	papers, abstracts := files{}, files{}
	for _, id := range random.Perm(n) {
		papers[strconv.Itoa(random.IntN(3))] += fmt.Sprintf(`{"corpusid":%d,"title":"t%[1]d"}`+"\n", id)
		abstracts[strconv.Itoa(random.IntN(4))] += fmt.Sprintf(`{"corpusid":%d,"abstract":"a%[1]d"}`+"\n", id)
	}
	for _, memory := range []int64{0, 20_000} {
		temp := t.TempDir() + "/new"
		b := must(readPaths(t, Options{Memory: memory, TempDir: temp}, papers.write(t), abstracts.write(t)))
		equal(t, len(b.Papers), n)
		for i, p := range unplaced(b.Papers) {
			id := strconv.Itoa(i)
			equal(t, p, paper.Paper{ID: id, Scheme: "s2", Title: "t" + id, Abstract: "a" + id})
		}
		equal(t, len(must(os.ReadDir(temp))), 0)
	}
}

func TestJoinAppliesDiffsInOrder(t *testing.T) {
	row := func(id int, key, value string) string {
		return fmt.Sprintf(`{"corpusid":%d,%q:%q}`+"\n", id, key, value)
	}
	dir := files{
		"release/papers/0":             row(1, "title", "T1") + row(2, "title", "T2") + row(3, "title", "T3") + row(4, "title", "T4"),
		"release/abstracts/0":          row(1, "abstract", "A1") + row(2, "abstract", "A2") + row(3, "abstract", "A3") + row(4, "abstract", "A4"),
		"diffs/9/updates/papers/0":     row(1, "title", "Corrected"),
		"diffs/9/updates/abstracts/0":  row(2, "abstract", "Revised") + row(3, "abstract", "Revised"),
		"diffs/9/deletes/abstracts/0":  `{"corpusid":3}` + "\n" + `{"corpusid":4}` + "\n" + `{"corpusid":5}`,
		"diffs/10/updates/papers/0":    row(3, "title", "Too late") + row(4, "title", "Back"),
		"diffs/10/updates/abstracts/0": row(2, "abstract", "Revised again") + row(4, "abstract", "Restored"),
	}.write(t)
	for _, paths := range [][]string{{dir}, {dir + "/release", dir + "/diffs/9", dir + "/diffs/10"}} {
		b := must(readPaths(t, Options{}, paths...))
		var got []string
		for _, p := range b.Papers {
			got = append(got, p.ID+" "+p.Title+" "+p.Abstract)
		}
		for _, r := range b.Rejects {
			got = append(got, r.ID+" "+r.Scheme+" "+r.Reason)
		}
		equal(t, got, []string{"1 Corrected A1", "2 T2 Revised again", "4 Back Restored", "3 s2 deleted", "5 s2 deleted"})
	}
	equal(t, unplaced(clean(t, dir+"/diffs/9/updates/papers")), []paper.Paper{{ID: "1", Scheme: "s2", Title: "Corrected"}})
}
