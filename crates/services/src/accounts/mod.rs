//! Who a request comes from, and what they may do.
//!
//! Invariant: a secret is shown once, when it is made. Only its hash is kept, and no log has either.

pub mod credentials;
pub mod invitations;
pub mod leads;
pub mod members;
pub mod passwords;

use domain::account::Lead;
pub use store::accounts::credentials::AuthenticatedLead;
pub use store::accounts::members::Membership;

use crate::Actor;

impl From<&Lead> for Actor {
    fn from(lead: &Lead) -> Self {
        Self(lead.name.clone())
    }
}

fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

/// A fast hash is enough for 192 random bits, and lets the database find the row.
fn fingerprint(secret: &str) -> String {
    blobs::hash(secret.as_bytes())
}
