//! Serves the web UI's files from the binary. They hold no data, so they need no key.

mod markdown;

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};
pub use markdown::{render_markdown, render_marking};
use xxhash_rust::xxh3::xxh3_64;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/static");

/// Nothing inline and nothing from another host. Strings become markup only through the one
/// Trusted Types policy, which is in `markup.js`.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types sanitized";

pub fn router<State: Clone + Send + Sync + 'static>() -> Router<State> {
    let page = async |request: HeaderMap| serve("index.html", &request);
    let asset = async |Path(path): Path<String>, request: HeaderMap| serve(&path, &request);

    Router::new()
        .route("/", get(page))
        .route("/ui/{*path}", get(asset))
}

fn serve(path: &str, request: &HeaderMap) -> Response {
    let Some(file) = FILES.get_file(path) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let tag = format!("\"{:016x}\"", xxh3_64(file.contents()));
    let headers = [
        (header::CONTENT_TYPE, content_type(path)),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &tag),
    ];

    let known = request.get(header::IF_NONE_MATCH);
    if known.is_some_and(|known| *known == tag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, file.contents()).into_response()
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "text/plain; charset=utf-8",
    }
}
