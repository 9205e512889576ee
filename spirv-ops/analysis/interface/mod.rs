//! The inputs and outputs of a stage, and the locations that they take.
