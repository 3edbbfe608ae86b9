// Package text cleans titles and abstracts without changing what they say.
//
// Prep applies Repair, CutBoilerplate, Classify, Strip and Fold in that order. Each
// is pure, takes linear time, and returns plain text as it is, without allocating.
package text

// Version goes up whenever a function here gives another result for some
// input, so that stored results can be told from current ones.
const Version = 2

// maxRounds bounds how often Repair and Strip go over their own output, where
// undoing one layer of damage has uncovered another.
const maxRounds = 8

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' < 5 }
