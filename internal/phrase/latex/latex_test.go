package latex

import (
	"testing"
	"unicode/utf8"
)

var examples = map[string]string{
	`Schr\"odinger, Schr\"{o}dinger, Schr{\"o}dinger`: "Schrödinger, Schrödinger, Schrödinger",
	`Erd\H{o}s-R\'enyi, na\"{\i}ve, Fran{\c{c}}ois`:   "Erdős-Rényi, naïve, François",
	`$k$-means, $\alpha$-decay, $\Omega$-bar`:         "k-means, α-decay, Ω-bar",
	`$k$ means, $k^2$-trees, $\lam$-sets, $5-$6`:      `$k$ means, $k^2$-trees, $\lam$-sets, $5-$6`,
	`\cite{x} \vec{v} \" C:\users \`:                  `\cite{x} \vec{v} \" C:\users \`,
}

func TestPlain(t *testing.T) {
	for text, want := range examples {
		if got := Plain(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func FuzzPlain(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Plain(text); len(got) > len(text) || utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("%q gives %q", text, got)
		}
	})
}
