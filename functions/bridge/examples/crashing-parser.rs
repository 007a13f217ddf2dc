//! For the fault tests: the parse-file function, except that `poison.go` ends the process as running out of memory would.

use codewake_cloud::lambda::{self, Function};
use codewake_parse_file::ParseFile;
use codewake_ports::{Entry, Invocation};

fn main() -> Result<(), lambda::Error> {
    let function = Function::start()?;

    lambda::serve(move |invocation: Invocation, deadline| {
        let is_poison = |message: &Entry| message.payload.contains("poison.go");
        if invocation.abandon.is_none() && invocation.messages.iter().any(is_poison) {
            std::process::exit(137);
        }
        Ok(function.run(&ParseFile, &invocation, deadline))
    })
}
