//! The values of constants, with or without specialization.
