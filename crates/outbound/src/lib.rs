//! The starting point of every HTTP client and TLS connection.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// It trusts the system's TLS roots.
pub fn client_builder() -> reqwest::ClientBuilder {
    cryptography();
    reqwest::Client::builder().user_agent(concat!("prominent/", env!("CARGO_PKG_VERSION")))
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in seconds with no tools"
)]
/// Also makes it the default, which libraries use.
pub fn cryptography() -> Arc<CryptoProvider> {
    let provider = rustls::crypto::ring::default_provider();
    // This fails only when a provider is installed already.
    let _ = provider.clone().install_default();
    Arc::new(provider)
}
