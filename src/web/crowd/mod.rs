//! The workers' routes. Invariant: they use no cookie, so they work in any frame and any browser.

mod api;
mod page;

use actix_web::http::{Method, header};
use actix_web::middleware::{Compress, DefaultHeaders};
use actix_web::web::{self, Data, Path, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse, guard};
pub use page::error_page;

use super::assets;
use crate::services::{App, Result, images};

macro_rules! embedded {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../../templates/crowd/static/", $name)))),+]
    };
}

const FILES: &[(&str, &str)] = &embedded![
    "page.css",
    "main.js",
    "dom.js",
    "api.js",
    "task.js",
    "way-in.js",
    "preview.js"
];

pub fn routes(config: &mut ServiceConfig) {
    // A sandboxed frame has no origin of its own. With no cookies, allowing any gives nothing away.
    let any_origin = || DefaultHeaders::new().add((header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"));
    config
        .service(
            web::resource("/w/{key}")
                .wrap(Compress::default())
                .get(page::entry),
        )
        .service(
            web::resource("/preview/{key}")
                .wrap(Compress::default())
                .get(page::preview),
        )
        .service(
            web::resource("/assets/crowd/{name}")
                .wrap(Compress::default())
                .wrap(any_origin())
                .get(asset),
        )
        .route("/i/{hash}.jpg", web::get().to(image))
        .service(
            web::scope("/api/v1/crowd")
                .wrap(any_origin())
                .service(
                    web::resource("/{any:.*}")
                        .guard(guard::Method(Method::OPTIONS))
                        .to(preflight),
                )
                .route("/answers", web::post().to(api::answer))
                .service(
                    web::resource("/assignment")
                        .wrap(Compress::default())
                        .get(api::current),
                )
                .route("/consent", web::post().to(api::consent))
                .route("/practice", web::post().to(api::practise))
                .route("/reports", web::post().to(api::report))
                .route("/finish", web::post().to(api::finish))
                .service(
                    web::resource("/{key}/assignments")
                        .wrap(Compress::default())
                        .post(api::start),
                ),
        );
}

async fn asset(request: HttpRequest, name: Path<String>) -> Result<HttpResponse> {
    assets::serve(&request, FILES, &name)
}

async fn image(app: Data<App>, hash: Path<String>) -> Result<HttpResponse> {
    let jpeg = images::display_copy(&app, hash.into_inner()).await?;
    let for_ever = (
        header::CACHE_CONTROL,
        "private, max-age=31536000, immutable",
    );
    Ok(HttpResponse::Ok()
        .content_type("image/jpeg")
        .insert_header(for_ever)
        .body(jpeg))
}

async fn preflight() -> HttpResponse {
    HttpResponse::NoContent()
        .insert_header((
            header::ACCESS_CONTROL_ALLOW_HEADERS,
            "authorization, content-type",
        ))
        .insert_header((header::ACCESS_CONTROL_MAX_AGE, "7200"))
        .finish()
}
