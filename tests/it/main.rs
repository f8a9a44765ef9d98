//! The one integration binary. Each test drives the real `prominent` against a database of its own.

mod support;

mod aggregation;
mod agreement;
mod checks;
mod cluster;
mod collection;
mod compatibility;
mod demo;
mod features;
mod files;
mod floors;
mod histories;
mod leads;
mod learning;
mod mturk;
mod mturk_hits;
mod mturk_results;
mod networks;
mod operating;
mod panels;
mod prolific;
mod questions;
mod rankers;
mod simulated_crowd;
mod studies;
mod vocabulary;
mod way_in;
mod weights;
mod worker_page;
