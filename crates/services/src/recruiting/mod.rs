//! Bringing workers in and paying them.

pub mod hits;
pub mod links;
pub mod pay_list;
pub mod platform_calls;
pub mod prolific;
