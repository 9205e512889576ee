//! Whole-module transforms.

mod update_vce;
