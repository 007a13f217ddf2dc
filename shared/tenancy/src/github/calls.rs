//! Requests to GitHub's API: their headers, their pages and their rate limits.

use codewake_git::while_token_settles;
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use ureq::http::{HeaderMap, Method, Request};

use super::{GitHubApp, GitHubError, Result, Token};
use crate::Secret;

const API_VERSION: &str = "2022-11-28";

/// GitHub's advice for a rate limit that names no time.
const DEFAULT_PAUSE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub method: &'a Method,
    pub url: &'a str,
    pub body: Option<&'a serde_json::Value>,
}

impl<'a> Call<'a> {
    pub fn get(url: &'a str) -> Self {
        Self {
            method: &Method::GET,
            url,
            body: None,
        }
    }
}

pub(super) struct Answer<T> {
    pub body: T,
    next: Option<String>,
}

impl GitHubApp {
    /// Each page is fetched when it is asked for.
    pub(super) fn pages<'a, T: DeserializeOwned>(
        &'a self,
        installation: u64,
        token: &'a Token,
        first: String,
    ) -> impl Iterator<Item = Result<T>> {
        let mut next = Some(first);
        std::iter::from_fn(move || {
            let page = self.call_with(installation, token, Call::get(&next.take()?));
            Some(page.map(|page| {
                next = page.next;
                page.body
            }))
        })
    }

    /// A [`call`](Self::call) with a token, which GitHub may refuse in its first seconds.
    pub(super) fn call_with<T: DeserializeOwned>(
        &self,
        installation: u64,
        token: &Token,
        call: Call<'_>,
    ) -> Result<Answer<T>> {
        let is_refusal = |error: &_| {
            matches!(
                error,
                GitHubError::Refused {
                    status: 401 | 403 | 404,
                    ..
                }
            )
        };
        while_token_settles(token.issued, is_refusal, || {
            self.call(installation, &token.token, call)
        })
    }

    pub(super) fn call<T: DeserializeOwned>(
        &self,
        installation: u64,
        bearer: &Secret,
        Call { method, url, body }: Call<'_>,
    ) -> Result<Answer<T>> {
        if let Some(&until) = self.pauses.lock().get(&installation)
            && until > Timestamp::now()
        {
            return Err(GitHubError::RateLimited { until });
        }

        let request = Request::builder()
            .method(method)
            .uri(url)
            .header("Accept", "application/vnd.github+json")
            .header("Authorization", format!("Bearer {}", bearer.expose()))
            .header("X-GitHub-Api-Version", API_VERSION);
        let mut response = match body {
            None => self.agent.run(request.body(()).map_err(ureq::Error::from)?),
            Some(body) => {
                let post = request.header("Content-Type", "application/json");
                self.agent
                    .run(post.body(body.to_string()).map_err(ureq::Error::from)?)
            }
        }?;

        if response.status().is_success() {
            let next = next_page(response.headers(), &self.api_url)?;
            return Ok(Answer {
                body: response.body_mut().read_json()?,
                next,
            });
        }

        let problem: serde_json::Value = response.body_mut().read_json().unwrap_or_default();
        let message = problem["message"].as_str().unwrap_or("no reason given");
        let error = failure(response.status().as_u16(), response.headers(), message);
        match error {
            GitHubError::RateLimited { until } => {
                self.pauses.lock().insert(installation, until);
            }
            // A token can be revoked before it expires.
            GitHubError::Refused { status: 401, .. } => {
                self.tokens
                    .lock()
                    .retain(|scope, _| scope.installation != installation);
            }
            _ => {}
        }
        Err(error)
    }
}

/// The `rel="next"` address of a `Link` header. The token goes with it, so it must stay on the API.
fn next_page(headers: &HeaderMap, api_url: &str) -> Result<Option<String>> {
    let links = headers.get("link").and_then(|value| value.to_str().ok());
    let next = links.unwrap_or_default().split(',').find_map(|link| {
        let (url, parameters) = link.trim().strip_prefix('<')?.split_once('>')?;
        parameters.contains(r#"rel="next""#).then_some(url)
    });

    match next {
        Some(url) if !url.starts_with(&format!("{api_url}/")) => Err(GitHubError::Settings(
            "GitHub's next page is not under GITHUB_API_URL; set that to the API's own address",
        )),
        next => Ok(next.map(str::to_owned)),
    }
}

/// Tells a rate limit, which GitHub reports as 403 or 429, from a refusal and from an outage.
fn failure(status: u16, headers: &HeaderMap, message: &str) -> GitHubError {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<i64>().ok();
    let now = Timestamp::now();

    let retry_after = number("retry-after")
        .and_then(|seconds| now.checked_add(SignedDuration::from_secs(seconds)).ok());
    let reset = number("x-ratelimit-reset")
        .filter(|_| number("x-ratelimit-remaining") == Some(0))
        .and_then(|second| Timestamp::from_second(second).ok());
    let unnamed = (status == 429 || message.contains("rate limit")).then(|| now + DEFAULT_PAUSE);

    match (status, retry_after.or(reset).or(unnamed)) {
        (403 | 429, Some(until)) => GitHubError::RateLimited { until },
        (500.., _) => GitHubError::Unavailable(format!("status {status}")),
        _ => GitHubError::Refused {
            status,
            message: message.to_owned(),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        let pair = |&(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        pairs.iter().map(pair).collect()
    }

    /// The pause that a response asks for, in whole minutes.
    fn pause(status: u16, pairs: &[(&'static str, &str)], message: &str) -> Option<i64> {
        match failure(status, &headers(pairs), message) {
            GitHubError::RateLimited { until } => {
                Some((until.duration_since(Timestamp::now()).as_secs() + 30) / 60)
            }
            _ => None,
        }
    }

    #[test]
    fn waits_as_long_as_each_kind_of_rate_limit_asks() {
        let reset = (Timestamp::now().as_second() + 1800).to_string();
        let spent = [
            ("x-ratelimit-remaining", "0"),
            ("x-ratelimit-reset", &reset),
        ];
        let unspent = [
            ("x-ratelimit-remaining", "9"),
            ("x-ratelimit-reset", &reset),
        ];

        assert_eq!(pause(403, &[("retry-after", "300")], ""), Some(5));
        assert_eq!(pause(403, &spent, ""), Some(30));
        assert_eq!(pause(429, &unspent, ""), Some(1));
        assert_eq!(
            pause(403, &unspent, "You have exceeded a secondary rate limit"),
            Some(1)
        );
        assert_eq!(
            pause(403, &unspent, "This installation has been suspended"),
            None
        );
        assert_eq!(pause(404, &spent, "Not Found"), None);
    }

    #[test]
    fn follows_the_next_link_only_within_the_api() {
        let next = |link| next_page(&headers(&[("link", link)]), "https://api.test");
        let both =
            r#"<https://api.test/r?page=1>; rel="prev", <https://api.test/r?page=3>; rel="next""#;

        assert_eq!(
            next(both).unwrap().as_deref(),
            Some("https://api.test/r?page=3")
        );
        assert_eq!(
            next(r#"<https://api.test/r?page=1>; rel="first""#).unwrap(),
            None
        );
        assert!(next(r#"<https://api.test.example/r>; rel="next""#).is_err());
    }
}
