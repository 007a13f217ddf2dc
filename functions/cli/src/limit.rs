//! The flags that say how much of a list to print.

#[derive(Clone, Copy, clap::Args)]
pub struct Limit {
    /// Print at most N items of a list [default: a screenful, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,

    /// Print every item
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

impl Limit {
    /// Text is cut to `screenful` unless the user says otherwise; JSON is cut only on request.
    /// A list that is not cut has the limit `usize::MAX`.
    pub fn resolve(self, json: bool, screenful: usize) -> usize {
        let default = if self.all || json {
            usize::MAX
        } else {
            screenful
        };
        self.limit.unwrap_or(default)
    }
}
