//! Text for a paper.

pub mod methods;
