package language

import (
	"strings"
	"testing"
)

func TestPart(t *testing.T) {
	const (
		german  = "Wir messen, wie schnell sich der Schlamm in flachen Seen absetzt. Der Wind ist dabei wichtiger als die Tiefe. "
		chinese = "本文测量了浅水湖泊中沉积物的沉降速度，结果表明风比水深更重要。"
		terse   = "Sediment traps need yearly cleaning. "
	)
	for _, c := range []struct{ name, want, before, part, after string }{
		{"French after", "en", "", englishText, frenchText},
		{"French before", "en", frenchText, englishText, ""},
		{"French wanted", "fr", englishText, frenchText, ""},
		{"between two", "en", german, englishText, frenchText},
		{"the smaller part", "en", strings.Repeat(russianText, 6), englishText, ""},
		{"Chinese before", "en", chinese, englishText, ""},
		{"Chinese wanted", "zh", "", chinese, englishText},
		{"no function words at its edges", "en", german, terse + englishText + terse, frenchText},
		{"one language", "en", "", englishText, ""},
		{"no such part", "de", "", englishText + frenchText, ""},
		{"a quotation", "en", "", englishText + `"La vitesse de dépôt dans les lacs est plus grande que dans la mer."`, ""},
		{"a translated title", "en", "", frenchText + "The state of the lakes.", ""},
		{"units", "en", "", englishText + "Each trap gains 7 grams per litre per day per square metre.", ""},
		{"references", "en", "", englishText + "Dupont et al., Limnologica, Rossi et al., Hydrobiologia, Costa et al., Water.", ""},
	} {
		s := c.before + c.part + c.after
		if start, end := Part(s, c.want); strings.TrimSpace(s[start:end]) != strings.TrimSpace(c.part) {
			t.Errorf("%s: got %q", c.name, s[start:end])
		}
		if c.before+c.after != "" && Detect("", s).Uniform {
			t.Errorf("%s: taken for one language", c.name)
		}
	}
}

func TestShortEnglishWithForeignNames(t *testing.T) {
	for _, s := range []string{
		"Schrödinger operators exhibit Hölder continuous spectra near Bézier boundaries.",
		"Lévy flights explain albatross foraging patterns.",
		"Naïve Bayes classifiers outperform logistic regression.",
		"Kähler metrics satisfy van der Corput estimates under de Sitter scaling limits.",
		"Two new species described: Miconia serrana sp. nov. (Serra da Canastra, São João del Rei), Miconia dourada sp. nov. (Chapada dos Veadeiros, Barra do Garças, Rio de Contas).",
		"Quercus ilex, Pinus nigra and Fagus sylvatica dominate Sierra de Gredos forests.",
		"Staphylococcus aureus colonises Galleria mellonella larvae in vivo.",
		"Let $M$ be compact. Then $H^2(M)$ vanishes.",
		"Étale covers admit Néron models.",
		"Gödel numbering encodes Presburger arithmetic.",
		"Guillain-Barré syndrome following Campylobacter jejuni enteritis.",
		"Ménière disease versus Sjögren syndrome: audiometric comparison.",
	} {
		if got := Detect("", s); got.Code != english {
			t.Errorf("%q is %v", s, got)
		}
	}
	for _, s := range []string{
		"Analyse des structures urbaines à Paris.", "Estudio de la flora de Navarra.", "Neue Arten der Gattung Carabus aus Tirol.",
		"Analisis faktor yang memengaruhi produksi padi.", "Nuove specie di coleotteri della Sardegna.",
	} {
		if got := Detect("", s); got.Code == english {
			t.Errorf("%q is English", s)
		}
	}
}

func TestScoreGrowsWithTheEvidence(t *testing.T) {
	none, terms, prose := Detect("", "12 + 3").Score, Detect("", "Graph kernels").Score, Detect("", englishText).Score
	if none != 0 || terms < 0.3 || terms > 0.7 || prose < 0.99 || prose > 1 {
		t.Errorf("no words %v, bare terms %v, prose %v", none, terms, prose)
	}
}
