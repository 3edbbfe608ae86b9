package thesaurus

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"paperpipe/internal/testenv"
)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, name, content string) *Thesaurus {
	t.Helper()
	th, err := Load(write(t, name, content))
	if err != nil {
		t.Fatal(err)
	}
	return th
}

const (
	tsv = "http://x.org/1\tAbdomen, Acute\nhttp://x.org/2\tMénière's Disease\tear \"dropsy\"|labyrinth hydrops\n"

	turtleText = `# A thesaurus.
@base <http://x.org/scheme> .
@prefix s: <http://www.w3.org/2004/02/skos/core#> .
PREFIX xl: <http://www.w3.org/2008/05/skos-xl#>
@prefix : <http://x.org/> .
<> a s:ConceptScheme ; s:prefLabel "All of it"@en ; s:hasTopConcept ( :1 :2 ) .
<1> a s:Concept ; s:prefLabel "Akutes Abdomen"@de, 'Abdomen, Acute'@en ;; s:notation 1.5, -2e3 ;
	s:definition """Sudden pain; "severe",
in the belly. # no comment""" ; s:broader :2.
:2 s:altLabel "ear \"dropsy\""^^<http://www.w3.org/2001/XMLSchema#string> ; s:note "" ;
	xl:prefLabel [ xl:literalForm "M\u00e9nière\'s Disease"@EN-gb ] ; xl:hiddenLabel _:l ; .
_:l xl:literalForm "labyrinth hydrops"@en . # the end of it
:3 s:prefLabel "Vapours" ; <http://www.w3.org/2002/07/owl#deprecated> true.`

	rdfText = `<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY x "http://x.org/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#"
	xmlns:s="http://www.w3.org/2004/02/skos/core#" xmlns:xl="http://www.w3.org/2008/05/skos-xl#" xml:base="http://x.org/" xml:lang="en">
<ConceptScheme rdf:ID="all"><prefLabel>All of it</prefLabel></ConceptScheme>
<Concept rdf:about="&x;1">
	<prefLabel xml:lang="de">Akutes Abdomen</prefLabel>
	<prefLabel>Abdomen,
		Acute</prefLabel>
	<definition rdf:parseType="Literal"><b>Sudden</b> pain</definition>
	<broader><Concept rdf:about="2" s:altLabel="ear &quot;dropsy&quot;"/></broader>
</Concept>
<rdf:Description rdf:about="2">
	<xl:prefLabel rdf:parseType="Resource"><xl:literalForm>Ménière's Disease</xl:literalForm></xl:prefLabel>
	<xl:altLabel rdf:nodeID="l"/>
</rdf:Description>
<xl:Label rdf:nodeID="l"><xl:literalForm><![CDATA[labyrinth hydrops]]></xl:literalForm></xl:Label>
</rdf:RDF>`

	meshText = `<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset.dtd">
<DescriptorRecordSet LanguageCode="eng">
<DescriptorRecord><DescriptorUI>http://x.org/1</DescriptorUI><DescriptorName><String>Abdomen, Acute</String></DescriptorName>
	<SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo>
		<DescriptorUI>D9</DescriptorUI><DescriptorName><String>Pain</String></DescriptorName>
	</DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>http://x.org/2</DescriptorUI><DescriptorName><String>Ménière's Disease</String></DescriptorName>
	<ConceptList>
		<Concept><TermList><Term><String>Ménière's Disease</String></Term><Term><String>ear "dropsy"</String></Term></TermList></Concept>
		<Concept><TermList><Term><String>labyrinth hydrops</String></Term></TermList></Concept>
	</ConceptList></DescriptorRecord>
</DescriptorRecordSet>`
)

func TestEveryFormatGivesTheSameConcepts(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = z.Write([]byte(turtleText))
	_ = z.Close()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(tsv, "\n", "\r\n"))
	want := []concept{
		{"http://x.org/1", "Abdomen, Acute", nil},
		{"http://x.org/2", "Ménière's Disease", []string{`ear "dropsy"`, "labyrinth hydrops"}},
	}
	digest := load(t, "a.tsv", tsv).Digest()
	for name, content := range map[string]string{
		"a.tsv": tsv, "a.ttl": turtleText, "a.rdf": rdfText, "desc.xml": meshText, "no-ending": zipped.String(), "excel.txt": wide,
		"annif.tsv": "<http://x.org/1>\tAbdomen, Acute\n\n<http://x.org/2>\tMénière's Disease\n" +
			"<http://x.org/2>\t\"ear \"\"dropsy\"\"\"\n<http://x.org/2>\tlabyrinth hydrops",
		"header.csv": "\ufeffSynonyms,Preferred Label,Note,Concept ID\r\n,\"Abdomen, Acute\",pain,http://x.org/1\r\n" +
			"\"ear \"\"dropsy\"\"; labyrinth hydrops\",Ménière's Disease,,http://x.org/2\r\n,,,\r\n",
		"semicolons.csv": "uri;label_en;alt_label_1;alt_label_2\nhttp://x.org/1;Abdomen, Acute;;\n" +
			`http://x.org/2;Ménière's Disease;labyrinth hydrops;"ear ""dropsy"""`,
		"a.nt": `<http://x.org/1> <` + skosNS + `prefLabel> "Abdomen, Acute" .` + "\n" +
			`<http://x.org/2> <` + skosNS + `prefLabel> "Ménière's Disease" ; <` + skosNS + `altLabel> 'ear "dropsy"', "labyrinth hydrops" .`,
	} {
		if th := load(t, name, content); !reflect.DeepEqual(th.concepts, want) || th.Digest() != digest {
			t.Errorf("%s: %q", name, th.concepts)
		}
	}
	if load(t, "a.tsv", strings.Replace(tsv, "hydrops", "swelling", 1)).Digest() == digest {
		t.Error("another synonym gives the same digest")
	}
}

func TestALabelIsItsOwnIDInAList(t *testing.T) {
	want := []concept{{"Abdomen, Acute", "Abdomen, Acute", nil}, {"Zinc", "Zinc", nil}}
	for name, content := range map[string]string{
		"a.txt": "Abdomen, Acute\nZinc\n", "a.csv": "Zinc\n\"Abdomen, Acute\"\n", "header.tsv": "term\nZinc\nAbdomen, Acute\n",
		"quoted.csv": "\"Abdomen, Acute\"\nZinc\n",
	} {
		if got := load(t, name, content).concepts; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestALabelThatLooksLikeAColumnsNameIsNoHeader(t *testing.T) {
	for _, content := range []string{"1\tGenetic Code\n2\tZinc\n", "1\tNames\n2\tZinc\n", "Genetic Code\nZinc\n"} {
		if got := load(t, "a.tsv", content).concepts; len(got) != 2 || got[1].label != "Zinc" {
			t.Errorf("%q gives %q", content, got)
		}
	}
}

func TestABadFileNamesItsLineAndCause(t *testing.T) {
	const prefix = "@prefix s: <" + skosNS + "> .\n"
	for want, content := range map[string]string{
		"line 2: the row has no label":                      "1\tZinc\n2\n",
		"line 3: the row has 2 cells and the first has one": "Our terms\n\nid;label\n1;Zinc\n",
		"line 2: the row has no id":                         "1\tZinc\n\tIron\n",
		"line 2: the row has 3 cells and the header 2":      "id,label\n1,Abdomen, Acute\n",
		`line 2: extraneous or missing "`:                   "1,Zinc\n2,\"Iron\n3,Tin\n",
		"line 1: the header names no column of labels":      "id\tde\tfr\n",
		"line 2 is not UTF-8":                               "1\tZinc\n2\tM\xe9ni\xe8re\n",
		"line 1: an id or a label is longer":                "1\t" + strings.Repeat("x", 3000),
		": it has no concept with a label":                  "id\tlabel\n",
		": it is JSON":                                      `{"@graph": []}`,
		`line 3: the " here is never closed`:                prefix + "\n<a> s:prefLabel \"Zinc .\n<b> s:prefLabel \"Iron\" .\n",
		`line 2: the prefix "t" is not declared`:            prefix + `<a> t:prefLabel "Zinc" .`,
		`line 2: the file ends where "." should be`:         prefix + `<a> s:prefLabel "Zinc"`,
		`line 3: found "<b>" where "." should be`:           prefix + "<a> s:prefLabel \"Zinc\"\n<b> s:prefLabel \"Iron\" .",
		`line 2: the escape \q is not valid`:                prefix + `<a> s:prefLabel "\q" .`,
		"line 2: nodes are nested deeper":                   prefix + "<a> s:b " + strings.Repeat("[ s:b ", 200),
		": it has no concept with a skos:prefLabel":         prefix + "<a> a s:Concept .",
		"line 4: unexpected EOF":                            meshText[:strings.Index(meshText, "\n<DescriptorRecord>")],
		"line 1: the root element is <html>":                "<html><body>Sign in</body></html>",
		"line 2: invalid character entity &secret;":         "<!DOCTYPE x [<!ENTITY secret SYSTEM \"other.txt\">]>\n<DescriptorRecordSet>&secret;",
		"line 1: the <DescriptorRecord> that ends here":     "<DescriptorRecordSet><DescriptorRecord/></DescriptorRecordSet>",
	} {
		path := write(t, "terms", content)
		if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// The counts are those of rdflib: subjects with a skos:prefLabel, less the deprecated.
func TestPublishedThesauriAreReadWhole(t *testing.T) {
	for name, want := range map[string]int{"physh.ttl.gz": 3917, "uat.rdf.gz": 2275, "stw-en.tsv.gz": 6243, "mesh-2015.tsv.gz": 27455} {
		th, err := Load(testenv.Shared(t, "data/vocabularies/"+name))
		if err != nil {
			t.Fatal(err)
		}
		if len(th.concepts) != want {
			t.Errorf("%s has %d concepts, want %d", name, len(th.concepts), want)
		}
	}
}

func FuzzThesaurus(f *testing.F) {
	for _, seed := range []string{tsv, turtleText, rdfText, meshText, "id,label\n1,\"a, b (c)\"\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		found := &concepts{byID: map[string]*concept{}}
		if found.read(bufio.NewReader(strings.NewReader(content)), "a.csv") != nil {
			return
		}
		list := found.sorted()
		th := &Thesaurus{concepts: list, forms: func() index { return indexOf(list) }, share: func(string) float64 { return 0 }}
		for _, m := range th.Rank("", content, nil, nil) {
			if m.Label == "" || !(m.Score >= 0 && m.Score <= 1) {
				t.Errorf("%+v", m)
			}
		}
	})
}
