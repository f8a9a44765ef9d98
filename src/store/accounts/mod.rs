//! Leads, their roles and their ways in. Invariant: a secret is stored only as its hash.

pub mod attempts;
pub mod credentials;
pub mod invitations;
pub mod leads;
pub mod members;

use super::types::{id_columns, word_columns};
use crate::domain::account::{CredentialKind, Role};
use crate::domain::ids::{CredentialId, InvitationId, LeadId};

id_columns!(LeadId, CredentialId, InvitationId);
word_columns!(Role, CredentialKind);
