//! The commands, each with its help.

mod backup;
mod cleanup;
mod delta;
mod dlq;
mod docs;
mod events;
mod export;
mod index;
mod key;
mod log;
mod mcp;
mod neighbours;
mod org;
mod overview;
mod reach;
mod release;
mod review;
mod search;
mod serve;
mod status;
mod subject;
mod symbol;
mod unused;
#[cfg(feature = "cloud")]
mod worker;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use self::subject::SymbolArgs;
use crate::Cli;
use crate::failure::Misuse;
use crate::limit::Limit;
use crate::logging::LogStyle;
use crate::session::{Opening, Session};

macro_rules! examples {
    ($($arguments:literal),+ $(,)?) => {
        concat!("Examples:", $("\n  codewake ", $arguments),+)
    };
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Index a repository's committed code, docs and history
    #[command(after_help = examples!(
        "index .",
        "index https://github.com/gin-gonic/gin --history 100",
        "index . --include 'docs/*' --exclude '*/drafts/*'",
    ))]
    Index(index::Args),

    /// Show a repository's size, packages and most used symbols
    #[command(after_help = examples!("overview", "overview --repo gin --at v1.9.0"))]
    Overview(Limit),

    /// Show which packages import which
    #[command(after_help = examples!("packages", "packages --json"))]
    Packages,

    /// Find symbols and doc sections by name or by plain words
    #[command(after_help = examples!("search bind json body", "search redirect --kind section"))]
    Search(search::Args),

    /// Show a symbol's doc comment and source, and the docs that mention it
    #[command(after_help = examples!("symbol Context.JSON", "symbol context.go:1255"))]
    Symbol(SymbolArgs),

    /// List what calls a symbol, directly or through an interface
    #[command(after_help = examples!("callers Context.JSON", "callers gin.New --at v1.9.0"))]
    Callers(neighbours::UsersArgs),

    /// List what a symbol calls
    #[command(after_help = examples!("callees Engine.ServeHTTP"))]
    Callees(SymbolArgs),

    /// List what uses a symbol other than by calling it
    #[command(alias = "references", after_help = examples!("refs Context.Keys"))]
    Refs(neighbours::UsersArgs),

    /// List what implements or extends a type, and what it implements or extends
    #[command(after_help = examples!("impls render.Render", "impls http.Handler"))]
    Impls(SymbolArgs),

    /// List all that depends on a symbol, nearest first
    #[command(after_help = examples!("impact Context.Render", "impact tree.go --depth 2"))]
    Impact(reach::ImpactArgs),

    /// List the tests that can reach a symbol, and the commands that run them
    #[command(after_help = examples!("tests Context.SaveUploadedFile"))]
    Tests(SymbolArgs),

    /// List the declarations that nothing reaches from an entry point, a test or the public API
    #[command(after_help = examples!("unused", "unused --json"))]
    Unused(Limit),

    /// Show what a commit changed, broke and reached, and which tests to run
    #[command(after_help = examples!("show HEAD~2", "show 41d8591e --uses-elsewhere"))]
    Show(review::ShowArgs),

    /// Show the same for a range, a pull request or uncommitted work
    #[command(after_help = examples!(
        "diff",
        "diff v1.9.0..v1.10.0",
        "diff --run-tests",
        "diff origin/main...HEAD --format markdown --fail-on breaking,stale-docs",
    ))]
    Diff(review::DiffArgs),

    /// Show each module's next version, and what its API lost, gained and deprecated
    #[command(after_help = examples!("release", "release v1.9.0..v1.10.0 --format markdown"))]
    Release(release::Args),

    /// List commits, or those that changed a symbol
    #[command(after_help = examples!("log --breaking", "log v1.9.0..v1.10.0", "log Context.JSON"))]
    Log(log::Args),

    /// List the documents, print one, or list what is stale in them
    #[command(after_help = examples!("docs", "docs README.md#install", "docs --stale"))]
    Docs(docs::Args),

    /// Show the nodes and edges that a commit added and removed
    #[command(after_help = examples!("delta HEAD --json"))]
    Delta(delta::Args),

    /// Print the whole graph
    #[command(after_help = examples!("export > graph.jsonl", "export --format dot > graph.dot"))]
    Export(export::Args),

    /// List the indexed repositories
    #[command(after_help = examples!("repos --json"))]
    Repos,

    /// Show how fresh an index is, and what failed
    #[command(after_help = examples!("status", "status --repo gin --all"))]
    Status(Limit),

    /// Remove all that is stored about a repository
    #[command(after_help = examples!("forget github.com/gin-gonic/gin"))]
    Forget(cleanup::ForgetArgs),

    /// Remove old snapshots and unreachable commits
    #[command(after_help = examples!("gc", "gc --repo gin"))]
    Gc,

    /// Save all that git cannot give back: keys, libraries, documents and settings
    #[command(after_help = examples!("backup codewake.backup"))]
    Backup(backup::BackupArgs),

    /// Fill a store from a backup, of either back end
    #[command(after_help = examples!("restore codewake.backup", "restore codewake.backup --force"))]
    Restore(backup::RestoreArgs),

    /// Print the events of the latest run, one a line
    #[command(after_help = examples!("events --stream files.changed"))]
    Events(events::Args),

    /// List or publish again the messages that failed every try
    #[command(subcommand, after_help = examples!("dlq list", "dlq redrive --repo gin"))]
    Dlq(dlq::Action),

    /// Run the stages and the timer in this process, on the shared back end
    #[cfg(feature = "cloud")]
    #[command(after_help = examples!("worker", "worker --no-timer"))]
    Worker(worker::Args),

    /// Serve the HTTP API and the web UI, and keep every source synced
    #[command(after_help = examples!("serve", "serve --listen 0.0.0.0:8080"))]
    Serve(serve::Args),

    /// Serve the Model Context Protocol on standard input and output, following this checkout
    #[command(after_help = examples!("mcp", "mcp --repo ~/src/gin"))]
    Mcp,

    /// Create, list and revoke API keys
    #[command(subcommand, after_help = examples!("key create --org acme --read-only", "key list"))]
    Key(key::Action),

    /// List organizations, and link them to GitHub App installations
    #[command(subcommand, after_help = examples!("org list", "org link acme --installation 12345678"))]
    Org(org::Action),

    /// Print a shell's completion script
    #[command(after_help = examples!("completions fish > ~/.config/fish/completions/codewake.fish"))]
    Completions { shell: Shell },
}

impl Command {
    pub fn run(self, session: &Session) -> Result<()> {
        if session.at.is_some() && !self.takes_at() {
            return Err(Misuse::of(
                "--at is for questions about a commit; `index` takes --ref, and `diff` a range",
            ));
        }

        match self {
            Self::Index(args) => index::run(args, session),
            Self::Overview(limit) => overview::overview(limit, session),
            Self::Packages => overview::packages(session),
            Self::Search(args) => search::run(args, session),
            Self::Symbol(args) => symbol::run(args, session),
            Self::Callers(args) => neighbours::callers(args, session),
            Self::Callees(args) => neighbours::callees(args, session),
            Self::Refs(args) => neighbours::references(args, session),
            Self::Impls(args) => neighbours::impls(args, session),
            Self::Impact(args) => reach::impact(args, session),
            Self::Tests(args) => reach::tests(args, session),
            Self::Unused(limit) => unused::run(limit, session),
            Self::Show(args) => review::show(args, session),
            Self::Diff(args) => review::diff(args, session),
            Self::Release(args) => release::run(args, session),
            Self::Log(args) => log::run(args, session),
            Self::Docs(args) => docs::run(args, session),
            Self::Delta(args) => delta::run(args, session),
            Self::Export(args) => export::run(args, session),
            Self::Repos => status::repos(session),
            Self::Status(limit) => status::status(limit, session),
            Self::Forget(args) => cleanup::forget(args, session),
            Self::Gc => cleanup::gc(session),
            Self::Backup(args) => backup::backup(args, session),
            Self::Restore(args) => backup::restore(args, session),
            Self::Events(args) => events::run(args, session),
            Self::Dlq(action) => dlq::run(action, session),
            #[cfg(feature = "cloud")]
            Self::Worker(args) => worker::run(args),
            Self::Serve(args) => serve::run(args, session),
            Self::Mcp => mcp::run(session),
            Self::Key(action) => key::run(action, session),
            Self::Org(action) => org::run(action, session),
            Self::Completions { shell } => completions(shell, session),
        }
    }

    pub fn log_style(&self) -> LogStyle {
        match self {
            Self::Index(args) if args.dry_run => LogStyle::DryRun,
            #[cfg(feature = "cloud")]
            Self::Worker(_) => LogStyle::Service,
            Self::Serve(_) => LogStyle::Service,
            _ => LogStyle::Quiet,
        }
    }

    pub fn opening(&self) -> Opening {
        match self {
            Self::Diff(_) | Self::Release(_) => Opening::Optional,
            Self::Serve(_) | Self::Mcp => Opening::Resident,
            _ => Opening::Plain,
        }
    }

    fn takes_at(&self) -> bool {
        matches!(
            self,
            Self::Overview(_)
                | Self::Packages
                | Self::Search(_)
                | Self::Symbol(_)
                | Self::Callers(_)
                | Self::Callees(_)
                | Self::Refs(_)
                | Self::Impls(_)
                | Self::Impact(_)
                | Self::Tests(_)
                | Self::Unused(_)
                | Self::Show(_)
                | Self::Log(_)
                | Self::Docs(_)
                | Self::Delta(_)
                | Self::Export(_)
        )
    }
}

fn completions(shell: Shell, session: &Session) -> Result<()> {
    // Given standard output, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "codewake", &mut script);
    session.write(&String::from_utf8_lossy(&script))
}
