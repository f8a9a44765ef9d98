//! The one integration binary. Each test drives the real `prominent` against a database of its own.

mod support;

mod collection;
mod studies;
