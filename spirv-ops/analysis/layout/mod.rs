//! Explicit layout: sizes, alignments and offsets.
