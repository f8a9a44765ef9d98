//! Leads, their roles and their credentials. Invariant: a secret is stored only as its hash.

pub mod attempts;
pub mod credentials;
pub mod invitations;
pub mod leads;
pub mod members;

const SECONDS_A_DAY: f64 = 86_400.0;
