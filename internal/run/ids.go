package run

import "crypto/sha256"

// IDHash returns the first half of an id's SHA-256. It orders the held-out
// splits, so it must never change.
func IDHash(id string) [16]byte {
	sum := sha256.Sum256([]byte(id))
	return [16]byte(sum[:])
}
