//! What the OpenAPI document says of every route alike. Each handler declares the rest.

use utoipa::OpenApi as _;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Object, OpenApi, Ref, Required, ResponseBuilder, Type};

use crate::problem::{MEDIA_TYPE, Problem};

const KEY_SCHEME: &str = "key";

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Codewake",
        description = "A graph of each repository's code and docs, with an analysis of every commit."
    ),
    components(schemas(Problem))
)]
struct Outline;

/// Marks every operation of `document` as needing a key.
pub(crate) fn require_key(document: &mut OpenApi) {
    let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document
        .components
        .get_or_insert_default()
        .add_security_scheme(KEY_SCHEME, scheme);

    for (_, operation) in operations(document) {
        operation.security = Some(vec![SecurityRequirement::new(KEY_SCHEME, [""; 0])]);
    }
}

/// The whole document, with each operation's path parameters and its problem response.
pub(crate) fn complete(routes: OpenApi) -> OpenApi {
    let mut document = Outline::openapi().merge_from(routes);
    let problem = ResponseBuilder::new()
        .description("Why the request failed")
        .content(
            MEDIA_TYPE,
            Content::new(Some(Ref::from_schema_name("Problem"))),
        )
        .build();

    for (path, operation) in operations(&mut document) {
        let names = path
            .split('/')
            .filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        operation
            .parameters
            .get_or_insert_default()
            .extend(names.map(|name| {
                ParameterBuilder::new()
                    .name(name)
                    .parameter_in(ParameterIn::Path)
                    .required(Required::True)
                    .description(describe(name))
                    .schema(Some(Object::with_type(Type::String)))
                    .build()
                    .into()
            }));
        operation
            .responses
            .responses
            .insert("default".to_owned(), problem.clone().into());
    }
    document
}

fn describe(path_parameter: &str) -> Option<&'static str> {
    match path_parameter {
        "id" => Some("A library's id."),
        "repo" => Some(
            "An `id` from `/v1/repos`, percent-encoded: a library's, or a command-line repository's.",
        ),
        _ => None,
    }
}

fn operations(document: &mut OpenApi) -> impl Iterator<Item = (&String, &mut Operation)> {
    document.paths.paths.iter_mut().flat_map(|(path, item)| {
        let methods = [
            &mut item.get,
            &mut item.post,
            &mut item.put,
            &mut item.patch,
            &mut item.delete,
        ];
        methods
            .into_iter()
            .flatten()
            .map(move |operation| (path, operation))
    })
}
