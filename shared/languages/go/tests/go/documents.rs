//! What documents mention and link to, and how that follows the code.

use codewake_cases::{Files, Tree, cases};
use codewake_engine::analysis::Recheck;
use codewake_engine::graph::{Relation, View};
use codewake_engine::work;

use crate::PARSERS;

fn project(readme: &str) -> Files {
    let files = cases!("documents").remove(0).files;
    let readme = ("README.md".to_owned(), readme.to_owned());
    files.into_iter().chain([readme]).collect()
}

/// The ids, without scheme or directory, of what the README points at.
fn targets(readme: &str) -> String {
    let mut tree = Tree::new(PARSERS);
    tree.advance(&project(readme));
    let graph = tree.engine.graph();

    let mut ids: Vec<&str> = graph
        .nodes()
        .filter(|&node| graph.path(node) == "README.md")
        .flat_map(|node| graph.outgoing(node))
        .filter(|&(relation, _)| !matches!(relation, Relation::Within | Relation::Unresolved))
        .filter_map(|(_, to)| graph.id(to).splitn(3, ':').last())
        .collect();
    ids.sort_unstable();
    ids.join(" ")
}

#[track_caller]
fn assert_targets(cases: &[(&str, &str)]) {
    for &(readme, expected) in cases {
        assert_eq!(targets(readme), expected, "{readme}");
    }
}

fn edit(files: &mut Files, path: &str, old: &str, new: &str) {
    let text = files.get_mut(path).unwrap();
    assert!(text.contains(old), "{path} lacks {old}");
    *text = text.replace(old, new);
}

fn dangling(readme: &str, change: impl Fn(&mut Files)) -> Vec<String> {
    let (mut tree, mut files) = (Tree::new(PARSERS), project(readme));
    tree.advance(&files);
    change(&mut files);

    let found = tree.advance(&files).dangling;
    tree.assert_reproducible(readme);
    let described = found
        .iter()
        .map(|lost| format!("{}:{} {}", lost.file, lost.line, lost.target.name));
    described.collect()
}

#[test]
fn code_spans_and_qualified_names_are_mentions() {
    assert_targets(&[
        ("`Engine`", "web.Engine"),
        ("`New`", "web.New"),
        ("`render.New`", "render.New"),
        ("`newTree` and `run()`", "web.newTree web.run"),
        ("`MaxBodySize`", "web.Engine:MaxBodySize"),
        ("`Flush()`", "render.Writer.Flush"),
        ("`(*Context).JSON`", "web.Context.JSON"),
        ("`ctx.JSON(body)`", "web.Context.JSON"),
        ("`Ctx.JSON`", "web.Context.JSON"),
        (
            "Call web.Engine.Run, or Engine.GET.",
            "web.Engine.Run web.Group.GET",
        ),
        ("`example.com/web/internal/json.Marshal`", "json.Marshal"),
        (
            "`DefaultPath`",
            "web.DefaultPath@!unix web.DefaultPath@unix",
        ),
        ("`render/writer.go`", "render/writer.go"),
    ]);
}

#[test]
fn words_and_doubtful_names_are_not() {
    let doubtful = [
        "Run the Engine in a new Context.",
        "`run`, `GET`, `JSON` and `Name`",
        "`TestUser`",
        "`Flush`, `rate()` and `Unknown`, from another directory",
        "`json.Marshal` and `viper.Flush()`",
        "`Engine.Missing` and `render.Engine`",
        "```sh\nweb.New()\n```",
        "```go\nimport \"example.org/render\"\nrender.New()\n```",
        "```go\nfunc DefaultPath() {}\nDefaultPath()\n```",
    ];
    assert_targets(&doubtful.map(|readme| (readme, "")));
}

#[test]
fn examples_are_followed_through_results_fields_and_embedding() {
    let example = "```go\nimport \"example.com/web\"\nr := web.New()\n\
                   r.GET(\"/\", func(c *web.Context) {\n\tc.Writer.Close()\n})\n```";
    let expected = "render.Writer.Close web.Context web.Context:Writer web.Group.GET web.New";
    assert_targets(&[(example, expected)]);
}

#[test]
fn an_edit_parses_only_the_example_that_it_touched() {
    let parsed_bytes = |second: &str| {
        let readme = format!("```go\nkept := web.New()\n```\n```go\n{second}\n```");
        work::measure(|| drop(codewake_markdown::extract(&readme, PARSERS)))
    };

    assert_eq!(parsed_bytes("kept.Run()"), 18 + 11);
    assert_eq!(parsed_bytes("kept.GET()"), 11);
}

#[test]
fn links_lead_to_documents_sections_and_code() {
    assert_targets(&[
        ("[a](docs/guide.md)", "docs/guide.md"),
        ("[a](./docs/guide#First-Steps)", "docs/guide.md#first-steps"),
        ("[a](/docs/guide.md#old-name)", "docs/guide.md#first-steps"),
        ("[a](docs/guide.md#missing)", "docs/guide.md"),
        ("[a](#usage)\n# Usage", "README.md#usage"),
        ("[a](engine.go#L3) [b](render/)", "engine.go render"),
        ("[a](../outside.md) ![b](docs/logo.png)", ""),
    ]);
}

#[test]
fn a_name_dangles_only_if_it_is_gone_and_still_written() {
    let readme = "# Web\n\n```go\nr := web.New()\nr.Run(\":80\")\n```\n";
    let rename = |files: &mut Files| edit(files, "engine.go", "func New", "func Open");
    assert_eq!(dangling(readme, rename), ["README.md:4 New"]);

    let shifted = dangling(readme, |files| {
        rename(files);
        edit(files, "README.md", "# Web", "Intro.\n\n# Usage");
    });
    assert_eq!(shifted, ["README.md:6 New"]);

    let mended = dangling(readme, |files| {
        rename(files);
        edit(files, "README.md", "web.New", "web.Open");
    });
    let promoted = dangling(readme, |files| {
        edit(files, "engine.go", "(e *Engine) Run", "(g *Group) Run")
    });
    assert_eq!([mended, promoted], [[""; 0]; 2]);
}

#[test]
fn a_link_dangles_when_its_heading_or_file_goes_or_its_document_moves() {
    let readme = "[a](docs/guide.md#first-steps)\n![b](docs/logo.png)\n[c](never.md)\n";

    let retitled = dangling(readme, |files| {
        edit(files, "docs/guide.md", "First steps", "Setup")
    });
    assert_eq!(retitled, ["README.md:1 First steps"]);

    let removed = dangling(readme, |files| drop(files.remove("docs/logo.png")));
    assert_eq!(removed, ["README.md:2 logo.png"]);

    let moved = dangling(readme, |files| {
        let text = files.remove("README.md").unwrap();
        files.insert("site/README.md".to_owned(), text);
    });
    assert_eq!(moved, ["site/README.md:1 First steps"]);
}

#[test]
fn only_a_document_that_looked_a_changed_name_up_is_relinked() {
    let (mut tree, mut files) = (Tree::new(PARSERS), project("`web.New` and `web.Later`"));
    tree.advance(&files);

    edit(&mut files, "engine.go", "return &Engine{}", "return nil");
    edit(&mut files, "group.go", "GET", "POST");
    tree.advance(&files);
    assert_eq!(tree.engine.relinked_documents(), 0);

    edit(&mut files, "engine.go", "newTree", "Later");
    tree.advance(&files);
    assert_eq!(tree.engine.relinked_documents(), 1);
}

#[test]
fn any_order_of_edits_gives_the_graph_of_a_cold_build() {
    let whole = project(
        "`Close` `Flush()` `New` `Engine.GET` `Ctx.JSON` `render.New` `writer.go` [a](render)\n\
         # Use\n[b](docs/guide.md#first-steps)\n```go\nimport \"example.com/web\"\n\
         r := web.New()\nr.GET(func(c *web.Context) { c.Writer.Flush() })\n```\n",
    );
    let rewrites = [
        ("\tGroup\n", ""),
        ("*Engine {", "*Group {"),
        ("= Context", "= Engine"),
        ("Close", "Flush"),
        ("package render", "package draw"),
        ("example.com/web", "example.com/other"),
        ("First", "Last"),
    ];

    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut tree, mut files) = (Tree::new(PARSERS), whole.clone());
        for step in 0..30 {
            let (path, text) = random.choice(&whole).unwrap();
            let (old, new) = random.choice(rewrites).unwrap();
            match random.u8(..4) {
                0 => files.remove(path),
                _ => files.insert(path.clone(), text.replace(old, new)),
            };
            tree.advance(&files);
            tree.assert_reproducible(&format!("seed {seed}, step {step}"));
        }
    }
}

#[test]
fn links_and_names_that_were_never_right_are_loose_ends() {
    let readme = "`web.Missing()` `Context.Nope` `MaxBodysize`\n\
                  [a](never.md) [b](docs/guide.md#nope)\n\
                  `Engine.Promoted` `other.Name` `SomethingElse` `FormData` [c](/site/page.md) [d](docs/logo.png)\n\
                  [e](docs/guide.md#first_steps) [f](built/index.html)\n\
                  # Changelog\n`web.Old`\n";
    let mut tree = Tree::new(PARSERS);
    tree.advance(&project(readme));

    let document = codewake_markdown::extract(readme, PARSERS);
    let near_miss = |name: &str| {
        let mut public = ["MaxBodySize", "formData"].into_iter();
        public
            .find(|it| it.eq_ignore_ascii_case(name))
            .map(str::to_owned)
    };
    let found = Recheck::new(tree.engine.graph(), "README.md", &document).loose_ends(near_miss);
    let mut found = Vec::from_iter(
        found
            .iter()
            .map(|it| format!("{} {}", it.line, it.symbol.name)),
    );
    found.sort();

    let expected = [
        "1 Context.Nope",
        "1 MaxBodysize",
        "1 web.Missing",
        "2 docs/guide.md#nope",
        "2 never.md",
    ];
    assert_eq!(found, expected);
}
