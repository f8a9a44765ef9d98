//! The starting point of every HTTP client and TLS connection.

/// It trusts the system's TLS roots.
pub fn client_builder() -> reqwest::ClientBuilder {
    choose_cryptography();
    reqwest::Client::builder().user_agent(concat!("prominent/", env!("CARGO_PKG_VERSION")))
}

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in seconds with no tools"
)]
pub fn choose_cryptography() {
    // This fails only when a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}
