// Package sample embeds the demo's input. Every paper in it is invented, and its
// keyphrases are model-labelled, so its scores say nothing about real quality.
package sample

import "embed"

// Files holds labelled papers, and a messy dump in S2ORC's metadata layout.
//
//go:embed labelled.jsonl dump.jsonl
var Files embed.FS

// Labelled names the file with gold keyphrases.
const Labelled = "labelled.jsonl"
