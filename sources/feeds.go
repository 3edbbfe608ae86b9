package sources

import "bufio"

// A feed is a provider's own text format, such as PubMed's XML.
type feed struct {
	detect func(head string) bool
	frame  func(s *scanner, name string, r *bufio.Reader) error
}

var feeds []feed

func detectFeed(head string) func(s *scanner, name string, r *bufio.Reader) error {
	for _, f := range feeds {
		if f.detect(head) {
			return f.frame
		}
	}
	return nil
}
