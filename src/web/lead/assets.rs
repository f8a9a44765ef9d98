//! The stylesheet and scripts, embedded in the binary.

use actix_web::{HttpRequest, HttpResponse};
use services::Result;

use crate::web::assets;
use crate::web::routing::Segment;

macro_rules! embedded {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../../templates/lead/static/", $name)))),+]
    };
}

const ASSETS: &[(&str, &str)] = embedded!(
    "lead.css",
    "applications.css",
    "icon.svg",
    "lead.js",
    "dialogs.js",
    "fields.js",
    "forms.js",
    "merging.js",
    "problems.js",
    "live.js",
    "photos.js",
    "request.js",
    "upload.js"
);

pub async fn serve(request: HttpRequest, Segment(name): Segment) -> Result<HttpResponse> {
    assets::serve(&request, ASSETS, &name)
}
