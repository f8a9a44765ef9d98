//! What handlers return.

use actix_web::body::{BoxBody, SizedStream};
use actix_web::cookie::time::Duration;
use actix_web::cookie::{Cookie, SameSite};
use actix_web::http::header::{
    self, Charset, ContentDisposition, ContentType, DispositionParam, DispositionType,
    ExtendedValue,
};
pub use actix_web::web::Json;
use actix_web::{HttpRequest, HttpResponse, Responder};
use askama::Template;
use bytes::BytesMut;
use domain::account::CredentialKind;
use futures_util::stream;
use serde::Serialize;
use services::Result;
use services::config::ServerConfig;
use tokio::io::AsyncReadExt;

use super::SESSION_COOKIE;
use super::gate::shared;
use crate::web::errors::HttpError;

/// A rendered page.
pub struct Html(pub String);

/// JSON in the shape that the matching command prints, which the OpenAPI document leaves open.
pub struct Untyped<T>(pub T);

/// 204: the change is committed, and there is nothing to add.
pub struct Done;

/// A file for the browser to save.
pub struct Download {
    pub name: String,
    pub content_type: &'static str,
    pub body: BoxBody,
}

/// A response that also sets the session's cookie, or with `None` removes it.
pub struct WithSession<T>(pub T, pub Option<String>);

/// What a handler may return. A service's error becomes an HTTP one here, so handlers need not.
pub trait Reply {
    type Responder: Responder + 'static;

    fn into_responder(self) -> Self::Responder;
}

impl<T: Responder + 'static> Reply for Result<T> {
    type Responder = Result<T, HttpError>;

    fn into_responder(self) -> Self::Responder {
        self.map_err(HttpError)
    }
}

impl Reply for HttpResponse {
    type Responder = Self;

    fn into_responder(self) -> Self {
        self
    }
}

pub fn redirect(path: &str) -> HttpResponse {
    HttpResponse::SeeOther()
        .insert_header((header::LOCATION, path))
        .finish()
}

impl Download {
    /// Streams an archive from disk.
    pub fn zip(stem: String, archive: std::fs::File) -> Result<Self> {
        let size = archive.metadata()?.len();
        let pieces = stream::try_unfold(tokio::fs::File::from_std(archive), async |mut file| {
            let mut piece = BytesMut::with_capacity(1 << 18);
            let more = file.read_buf(&mut piece).await? > 0;
            Ok::<_, std::io::Error>(more.then(|| (piece.freeze(), file)))
        });
        Ok(Self {
            name: format!("{stem}.zip"),
            content_type: "application/zip",
            body: BoxBody::new(SizedStream::new(size, pieces)),
        })
    }
}

impl Html {
    pub fn of(page: impl Template) -> Result<Self> {
        crate::render(&page).map(Self)
    }
}

impl Responder for Html {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        HttpResponse::Ok()
            .content_type(ContentType::html())
            .body(self.0)
    }
}

impl<T: Serialize> Responder for Untyped<T> {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        HttpResponse::Ok().json(self.0)
    }
}

impl Responder for Done {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        HttpResponse::NoContent().finish()
    }
}

impl Responder for Download {
    type Body = BoxBody;

    fn respond_to(self, _: &HttpRequest) -> HttpResponse {
        let plain = self.name.replace(
            |c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c),
            "-",
        );
        let exact = ExtendedValue {
            charset: Charset::Ext("UTF-8".into()),
            language_tag: None,
            value: self.name.into_bytes(),
        };
        let parameters = vec![
            DispositionParam::Filename(plain),
            DispositionParam::FilenameExt(exact),
        ];
        let disposition = ContentDisposition {
            disposition: DispositionType::Attachment,
            parameters,
        };
        HttpResponse::Ok()
            .content_type(self.content_type)
            .insert_header(disposition)
            .body(self.body)
    }
}

impl<T: Responder> Responder for WithSession<T> {
    type Body = BoxBody;

    fn respond_to(self, request: &HttpRequest) -> HttpResponse {
        let days = self
            .1
            .as_ref()
            .and(CredentialKind::Session.lifetime_days())
            .unwrap_or(0);
        let cookie = Cookie::build(SESSION_COOKIE, self.1.unwrap_or_default())
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(
                shared::<ServerConfig>(request)
                    .is_ok_and(|config| config.public_url.starts_with("https:")),
            )
            .max_age(Duration::days(days.into()));
        self.0
            .customize()
            .add_cookie(&cookie.finish())
            .respond_to(request)
            .map_into_boxed_body()
    }
}
