//! Where a database is and how it is reached, TLS included. The URL is read as libpq reads it.

use std::sync::Arc;
use std::time::Duration;

use diesel::{ConnectionError, ConnectionResult};
use diesel_async::{AsyncPgConnection, SimpleAsyncConnection};
use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::with_causes;
use crate::liveness::Silence;
use crate::{Result, StoreError};

/// For each address that is tried. The server then has as long again to answer.
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
/// A server that vanished without closing its connections is noticed after about this long.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Target {
    config: tokio_postgres::Config,
    tls: MakeRustlsConnect,
    /// Run on each new connection.
    pub setup: Option<&'static str>,
}

impl Target {
    pub fn parse(url: &str) -> Result<Self> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        // The driver knows neither `sslrootcert` nor the modes that verify.
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for parameter in query.split('&').filter(|part| !part.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", value)) => {
                    roots = Some(percent_decode_str(value).decode_utf8_lossy())
                }
                _ => others.push(parameter),
            }
        }
        let rest = if others.is_empty() {
            base.to_owned()
        } else {
            format!("{base}?{}", others.join("&"))
        };
        let mut config: tokio_postgres::Config = rest
            .parse()
            .map_err(|error| unusable(with_causes(&error)))?;
        let verifies = matches!(mode, Some("verify-ca" | "verify-full")) || roots.is_some();
        config.ssl_mode(match mode {
            Some("disable") => SslMode::Disable,
            None | Some("allow" | "prefer") if !verifies => config.get_ssl_mode(),
            None | Some("allow" | "prefer" | "require" | "verify-ca" | "verify-full") => {
                SslMode::Require
            }
            Some(other) => return Err(unusable(format!("sslmode cannot be {other:?}"))),
        });
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_LIMIT);
        }
        config
            .keepalives_idle(SILENCE_LIMIT)
            .tcp_user_timeout(SILENCE_LIMIT);
        let tls = MakeRustlsConnect::new(trust(verifies, roots.as_deref())?);
        Ok(Self {
            config,
            tls,
            setup: None,
        })
    }

    /// The connection lives on the runtime that makes it.
    pub async fn connect(self: Arc<Self>) -> ConnectionResult<AsyncPgConnection> {
        let connecting = async {
            let connected = self.config.connect(self.tls.clone()).await;
            let (client, connection) =
                connected.map_err(|error| ConnectionError::BadConnection(with_causes(&error)))?;
            let mut conn =
                AsyncPgConnection::try_from_client_and_connection(client, connection).await?;
            if let Some(setup) = self.setup {
                let done = conn.batch_execute(setup).await;
                done.map_err(ConnectionError::CouldntSetupConfiguration)?;
            }
            Ok(conn)
        };
        let connected = self.in_time(connecting).await;
        connected.map_err(|silence| ConnectionError::BadConnection(silence.to_string()))?
    }

    /// A connection that has prepared no statement.
    pub async fn connect_bare(
        &self,
    ) -> std::result::Result<tokio_postgres::Client, tokio_postgres::Error> {
        let (client, connection) = self.config.connect(self.tls.clone()).await?;
        tokio::spawn(connection);
        Ok(client)
    }

    /// For connecting and other quick work. The driver's own limit ends once the socket is open,
    /// and the system opens it even for a server that is frozen.
    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> std::result::Result<T, Silence> {
        let each = self.config.get_connect_timeout().unwrap_or(&CONNECT_LIMIT);
        let limit = each.saturating_mul(self.config.get_hosts().len().max(1) as u32 + 1);
        tokio::time::timeout(limit, work).await.map_err(|_| Silence)
    }

    pub fn connect_blocking(&self) -> Result<postgres::Client> {
        let mut client = postgres::Config::from(self.config.clone())
            .connect(self.tls.clone())
            .map_err(|error| StoreError::Unavailable(with_causes(&error)))?;
        if let Some(setup) = self.setup {
            client.batch_execute(setup)?;
        }
        Ok(client)
    }
}

fn trust(verifies: bool, roots: Option<&str>) -> Result<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(outbound::cryptography())
        .with_safe_default_protocol_versions()
        .map_err(unusable)?;
    let trusting = match roots {
        _ if !verifies => {
            let anyone = AnyCertificate(builder.crypto_provider().clone());
            builder
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(anyone))
        }
        None | Some("system") => builder.with_platform_verifier().map_err(unusable)?,
        Some(path) => {
            let certificates = CertificateDer::pem_file_iter(path);
            let certificates =
                certificates.map_err(|error| unusable(format!("sslrootcert {path}: {error}")))?;
            let mut store = RootCertStore::empty();
            if store.add_parsable_certificates(certificates.flatten()).0 == 0 {
                return Err(unusable(format!(
                    "sslrootcert {path} holds no PEM certificate"
                )));
            }
            builder.with_root_certificates(store)
        }
    };
    Ok(trusting.with_no_client_auth())
}

fn unusable(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Unsuitable(format!(
        "DATABASE_URL cannot be used: {cause}. Write it as postgresql://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full."
    ))
}

/// `sslmode=prefer` and `require` encrypt without asking who answers.
#[derive(Debug)]
struct AnyCertificate(Arc<CryptoProvider>);

type Checked<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Checked<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        verify_tls12_signature(
            message,
            certificate,
            signed,
            &self.0.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        verify_tls13_signature(
            message,
            certificate,
            signed,
            &self.0.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.signature_verification_algorithms.supported_schemes()
    }
}
