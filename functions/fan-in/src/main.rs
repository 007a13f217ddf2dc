//! The fan-in stage as a Lambda function.

use codewake_cloud::lambda;

fn main() -> Result<(), lambda::Error> {
    lambda::serve_stage(codewake_fan_in::FanIn::default())
}
