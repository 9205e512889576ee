//! The `reflect` feature.
