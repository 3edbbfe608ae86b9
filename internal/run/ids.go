package run

import "crypto/sha256"

// IDHash returns the first half of an id's SHA-256. It orders the held-out
// splits, so it must never change.
func IDHash(id string) [16]byte {
	sum := sha256.Sum256([]byte(id))
	return [16]byte(sum[:])
}

// QualifiedID is the id of a paper whose own id a paper of another file has.
func QualifiedID(file, id string) string { return file + ":" + id }

// UniqueID is the id of a paper whose qualified id is taken too.
func UniqueID(qualified, textHash string) string { return qualified + ":" + textHash[:12] }
