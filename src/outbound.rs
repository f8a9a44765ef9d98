//! The starting point of every HTTP client.

/// It trusts the system's TLS roots.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in seconds with no tools"
)]
pub fn client_builder() -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().user_agent(concat!("prominent/", env!("CARGO_PKG_VERSION")))
}
