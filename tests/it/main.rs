//! The one integration binary. Each test drives the real `prominent` against a database of its own.

mod support;

mod aggregation;
mod collection;
mod features;
mod networks;
mod simulated_crowd;
mod studies;
mod weights;
