//! The `transform` feature.
