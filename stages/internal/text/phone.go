package text

import "strings"

// appendPhones finds telephone numbers. Papers are full of other numbers, so
// it takes only those with a label, a country code or the North American form.
func appendPhones(spans []span, s string) []span {
	for i := 0; i < len(s); i++ {
		if c := s[i]; !isDigit(c) && c != '+' && c != '(' || isAlnum(at(s, i-1)) {
			continue
		}
		if n := phoneLength(s[i:min(len(s), i+maxPhone)], s[:i]); n > 0 {
			spans = append(spans, span{i, i + n})
			i += n
		}
	}
	return spans
}

const maxPhone = 32

// phoneLength returns the length of the number that starts s, or 0.
func phoneLength(s, before string) int {
	if s[0] == '(' && !strings.Contains(s[:min(len(s), 7)], ")") {
		return 0 // the sentence's bracket, not an area code's
	}
	if n := northAmericanLength(s); n > 0 && !oneOf(at(before, len(before)-1), "-./") {
		return n
	}
	end, digits := 0, 0
	for i := 0; i < len(s) && i-end <= 2 && (isDigit(s[i]) || oneOf(s[i], " -.()/") || i < 2 && s[i] == '+'); i++ {
		if isDigit(s[i]) && digits < 15 {
			end, digits = i+1, digits+1
		}
	}
	if isAlnum(at(s, end)) {
		return 0
	}
	code := strings.TrimPrefix(s[:end], "(")
	international := at(code, 0) == '+' && isDigit(at(code, 1)) && code[1] != '0' && strings.Count(code, ".") != 1
	if international && digits >= 9 && !strings.Contains(code, " -") || digits >= 7 && endsInPhoneLabel(before) {
		return end
	}
	return 0
}

// northAmericanLength matches the start of s against forms in which N is a digit from 2 up and X any digit.
func northAmericanLength(s string) int {
forms:
	for _, form := range [...]string{"(NXX) XXX-XXXX", "(NXX)XXX-XXXX", "(NXX) XXX XXXX", "NXX-XXX-XXXX", "NXX.XXX.XXXX", "1-NXX-XXX-XXXX"} {
		for i := range len(form) {
			if c := at(s, i); c != form[i] && form[i] != 'X' && form[i] != 'N' || isUpper(form[i]) && (!isDigit(c) || form[i] == 'N' && c < '2') {
				continue forms
			}
		}
		if next := at(s, len(form)); !isAlnum(next) && next != '-' {
			return len(form)
		}
	}
	return 0
}

func endsInPhoneLabel(s string) bool {
	s = strings.TrimRight(s[max(0, len(s)-16):], " .:")
	return phoneLabels[strings.ToLower(s[skipBack(s, len(s), isLetter):])]
}

var phoneLabels = setOf("tel telephone phone fax telefax")
