//! The parse-file stage as a Lambda function.

use codewake_cloud::lambda;

fn main() -> Result<(), lambda::Error> {
    lambda::serve_stage(codewake_parse_file::ParseFile)
}
