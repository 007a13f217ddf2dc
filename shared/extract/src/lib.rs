//! Turns the bytes of Go, go.mod and Markdown files into facts.
