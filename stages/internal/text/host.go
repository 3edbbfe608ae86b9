package text

import "strings"

// maxHost is the longest name that DNS allows.
const maxHost = 253

func isHostByte(c byte) bool { return isAlnum(c) || c == '.' || c == '-' }

// hostAt returns the run of labels at i, without the sentence's full stop.
func hostAt(s string, i int) string {
	if !isAlnum(at(s, i)) {
		return ""
	}
	s = s[i:min(len(s), i+maxHost)]
	host, _, _ := strings.Cut(s[:skip(s, 0, isHostByte)], "..")
	return strings.TrimRight(host, ".-")
}

// trimToDomain returns the longest start of host that is a domain name, or "".
// The rest is the next sentence, where the space after a full stop was lost.
func trimToDomain(host string) string {
	for {
		dot := strings.LastIndexByte(host, '.')
		if dot < 0 {
			return ""
		}
		host = host[:skip(host, dot+1, isLetter)]
		if isDomain(host[:dot], host[dot+1:]) {
			return host
		}
		host = host[:dot]
	}
}

// isDomain tells "mit" and "edu" from what follows the @ in "P@10.The",
// "recall@k.we" and "Fe3O4@SiO2.In".
func isDomain(name, top string) bool {
	lower := strings.ToLower(top)
	switch {
	case commonDomains[lower]:
		return true
	case len(top) < 2 || all(name, isDigit) || name == "k" || name == "K" || name == "n" || name == "N":
		return false
	case countryDomains[lower]:
		capitals := isUpper(top[1]) && name == strings.ToUpper(name)
		return top == lower || capitals || !sentenceOpeners[top] && !strings.ContainsAny(name, "0123456789")
	}
	return top == lower && (name == strings.ToLower(name) || strings.Contains(name, "."))
}

var (
	commonDomains  = setOf("com org net edu gov mil info io")
	countryDomains = setOf(`ae ai ar at au be bg br ca cc ch cl cn co cz de dk ee eg es eu fi fr gr hk hr hu id ie il in ir
		it jp kr lu me mx my ng nl no nz pk pl pt ro rs ru sa se sg si sk th tr tw ua uk us vn za`)
	sentenceOpeners = setOf("At Be In It My No")
	shorteners      = setOf("bit.ly goo.gl youtu.be t.co aka.ms hf.co fb.me")
)
