//! Sources, runs, receipts, snapshots, deltas and documents, written once above the ports.
