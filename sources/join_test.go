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
	equal(t, brief(b), "p:2 9, p:1 10, a:2 10, a:1 11, p:3 malformed")
	want := []paper.Paper{
		{ID: "9", Title: "Alone"}, {ID: "10", Title: "Old"},
		{ID: "10", Title: "New", Abstract: "A", Year: 2001, Updated: "2021-01-01"}, {ID: "11", Abstract: "Untitled"},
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
			equal(t, p, paper.Paper{ID: id, Title: "t" + id, Abstract: "a" + id})
		}
		equal(t, len(must(os.ReadDir(temp))), 0)
	}
}
