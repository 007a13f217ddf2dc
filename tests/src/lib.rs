//! End-to-end tests, comparisons and benchmarks.
