//! Variables kept in Secrets Manager, so that none shows in a function's configuration.

use std::collections::BTreeMap;
use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

use aws_sdk_secretsmanager::Client;
use aws_sdk_secretsmanager::config::retry::RetryConfig;
use codewake_ports::{Error, Result};
use serde_json::Value;

use crate::aws::{self, block_on};
use crate::settings::variable;

const SECRETS: &str = "CODEWAKE_SECRETS";

/// Replaces this process with itself, plus the variables in the secrets that `CODEWAKE_SECRETS` lists.
/// Unlike setting them in place, that is sound while threads run. It returns only if there are none, or on failure.
pub fn adopt() -> Result<()> {
    let Some(ids) = variable(SECRETS) else {
        return Ok(());
    };

    // A function that cannot start costs its batch a try, so a short outage is waited out.
    let config = aws_sdk_secretsmanager::config::Builder::from(aws::config())
        .retry_config(RetryConfig::standard().with_max_attempts(10));
    let client = Client::from_conf(config.build());

    let cannot_restart = |cause| Error::failed("cannot restart with the secrets", cause);
    let mut command = Command::new(env::current_exe().map_err(cannot_restart)?);
    command.args(env::args_os().skip(1)).env_remove(SECRETS);
    for id in ids.split(',').map(str::trim).filter(|id| !id.is_empty()) {
        command.envs(fetch(&client, id)?);
    }
    Err(cannot_restart(command.exec()))
}

fn fetch(client: &Client, id: &str) -> Result<BTreeMap<String, String>> {
    let secret = block_on(client.get_secret_value().secret_id(id).send()).map_err(|cause| {
        Error::unavailable(
            format_args!("cannot read secret {id}"),
            aws::describe(&cause),
        )
    })?;

    // The parser's own message could quote the secret.
    variables(secret.secret_string().unwrap_or_default())
        .ok_or_else(|| Error::Invalid(format!("secret {id} is not a JSON object of variables")))
}

fn variables(secret: &str) -> Option<BTreeMap<String, String>> {
    let mut values: BTreeMap<String, Value> = serde_json::from_str(secret).ok()?;
    values.remove(SECRETS);

    let as_text = |(name, value)| match value {
        Value::String(text) => Some((name, text)),
        Value::Number(number) => Some((name, number.to_string())),
        _ => None,
    };
    values.into_iter().map(as_text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_taken_as_typed_and_a_secret_cannot_name_more_secrets() {
        let secret = r#"{"GITHUB_APP_ID": 42, "KEY": "a\nb", "CODEWAKE_SECRETS": "again"}"#;
        let expected = [("GITHUB_APP_ID", "42"), ("KEY", "a\nb")];
        assert_eq!(
            variables(secret),
            Some(
                expected
                    .map(|(name, value)| (name.into(), value.into()))
                    .into()
            )
        );
    }

    #[test]
    fn anything_but_a_flat_object_is_refused() {
        for secret in ["", "redis://host", "[]", r#"{"NESTED": {}}"#] {
            assert_eq!(variables(secret), None, "{secret}");
        }
    }
}
