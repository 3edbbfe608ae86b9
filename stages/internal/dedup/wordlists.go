package dedup

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

var (
	// emptyWords do not tell titles apart, and a title of them alone is missing.
	emptyWords = hashesOf(`a an the of and or to in on for from with by at as is are its via using based towards toward
		untitled no title`)

	partWords = hashesOf(`part pt volume vol edition episode`)
	// eventWords is a slice because every word of an abstract is looked up in it.
	eventWords = slices.Collect(maps.Keys(hashesOf(`workshop tutorial symposium sig`)))
	// vagueEventWords mean an event only straight after "this".
	vagueEventWords = hashesOf(`course panel meeting conference`)
	this            = hashOf("this")
)

// spelledNumbers maps the hash of a number in letters to the hash of its digits.
var spelledNumbers = func() map[uint64]uint64 {
	numbers := map[uint64]uint64{}
	for _, list := range []string{
		`one two three four five six seven eight nine ten`,
		`first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
			fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`,
		`i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx`,
		`一 二 三 四 五 六 七 八 九 十`,
	} {
		for i, name := range strings.Fields(list) {
			numbers[hashOf(name)] = hashOf(strconv.Itoa(i + 1))
		}
	}
	return numbers
}()

func hashesOf(list string) map[uint64]bool {
	set := map[uint64]bool{}
	for w := range words(list) {
		set[w.hash] = true
	}
	return set
}
