//! Setting up TLS for either side.

use std::path::Path;
use std::sync::Arc;

use base::{Result, error};
pub use granula_io::web::tls_provider as provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{ClientConfig, ClientConnection, Connection, RootCertStore, ServerConfig, ServerConnection};

/// What a server proves itself with.
#[derive(Clone)]
pub struct Identity(Arc<ServerConfig>);

impl Identity {
    /// Both files are PEM. The first has the server's certificate, and then any that vouch for it.
    pub fn load(certificate: &Path, key: &Path) -> Result<Self> {
        let unreadable = |path: &Path, cause| error!(CannotOpenFile, "cannot read `{}`: {cause}", path.display());
        let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
        let chain = chain.map_err(|cause| unreadable(certificate, cause))?;
        let key = PrivateKeyDer::from_pem_file(key).map_err(|cause| unreadable(key, cause))?;
        let config = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let config = config.and_then(|config| config.with_no_client_auth().with_single_cert(chain, key));
        config
            .map(|config| Self(config.into()))
            .map_err(|cause| error!(BadArguments, "cannot use `{}` with its key: {cause}", certificate.display()))
    }

    pub fn accept(&self) -> Result<Connection> {
        ServerConnection::new(self.0.clone())
            .map(Connection::from)
            .map_err(|cause| error!(NetworkError, "cannot start TLS: {cause}"))
    }
}

/// It trusts the system's authorities, or else those of `SSL_CERT_FILE`.
pub(crate) fn connect(host: &str) -> Result<Connection> {
    let name =
        ServerName::try_from(host.to_owned()).map_err(|_| error!(BadArguments, "`{host}` is no name of a host"))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    config
        .and_then(|config| {
            ClientConnection::new(config.with_root_certificates(roots).with_no_client_auth().into(), name)
        })
        .map(Connection::from)
        .map_err(|cause| error!(NetworkError, "cannot start TLS: {cause}"))
}
