//! The storage and messaging traits, the delivery loop and their conformance suite.
