//! The tools of the two programs that codalog replaces: their parameters and wording, over `analysis`.

pub mod aptu;
pub mod code_intel;
