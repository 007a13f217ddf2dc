//! The `api` Lambda function, behind an HTTP API.

use codewake_api::{Api, router};
use codewake_cloud::lambda::Function;
use codewake_store::Store;

fn main() -> Result<(), lambda_http::Error> {
    let store = Store::open(Function::start()?.ports().clone())?;
    let routes = router(Api::from_env(store, None)?);

    tokio::runtime::Runtime::new()?.block_on(lambda_http::run(routes))
}
