//! The leads' side: accounts, the API and the pages.

mod access;
mod accounts;
mod applications;
pub mod client;
mod forms;
mod journey;
mod keyboard;
mod pages;
mod running;
