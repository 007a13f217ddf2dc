//! The `usages` tool: every line that a rename has to edit.

use codewake_tests::TestRepo;
use serde_json::json;

use crate::agent::Agent;
use crate::fixture::web;
use crate::harness::{Home, assert_has, names};

#[tokio::test]
async fn usages_has_every_line_that_a_rename_must_edit() {
    let repo = web();
    let calls = "\tc.Abort()\n".repeat(150);
    repo.write(
        "many.go",
        format!(
            "package web\n\nfunc many(c *Context) {{\n{calls}\t_ = c.Abort\n\t_ = c.Abort\n}}\n"
        ),
    );
    let home = Home::new().within(repo.path());
    let agent = Agent::start(&home).await;

    let answer = agent.ask("usages", json!({"symbol": "Abort"})).await;
    for line in 4..=155 {
        assert_has(&answer, &format!("- many.go:{line}: "));
    }
    assert_has(&answer, "README.md:11");

    // A method cannot be renamed without its interface and the other implementations.
    let answer = agent.ask("usages", json!({"symbol": "Text.Render"})).await;
    assert_has(&answer, "overrides (3):");
    assert_has(&answer, "context.go:18: r.Render()");
    assert!(!answer.contains("context.go:14"), "{answer}");
}

/// The rows of the list whose title starts with `title`, without their text.
fn listed<'a>(answer: &'a str, title: &str) -> Vec<&'a str> {
    let list = answer.split("\n\n").find(|list| list.starts_with(title));
    let rows = list.unwrap_or_default().lines().skip(1);
    rows.filter_map(|row| row.strip_prefix("- ")?.split(": ").next())
        .collect()
}

#[tokio::test]
async fn usages_finds_a_name_beside_its_namesakes_and_behind_a_barrel() {
    let hooks =
        "export type State = {\n  request: string\n}\nexport function fire(state: State) {}\n";
    let client = "import { fire } from './barrel'\nexport class Client {\n  request = ''\n  run() {\n    \
                  fire({ request: this.request })\n  }\n  last() {\n    return this.request\n  }\n}\n// One request.\n";
    let short = "import { fire } from './barrel'\nconst request = ''\nfire({ request })\n";
    let repo = TestRepo::with_files(&[
        ("hooks.ts", hooks),
        ("barrel.ts", "export * from './hooks'\n"),
        ("client.ts", client),
        ("short.ts", short),
        ("go.mod", "module example.com/app\n"),
        (
            "base.go",
            "package app\n\ntype Base struct{}\n\ntype Outer struct{ *Base }\n",
        ),
        ("use.go", "package app\n\nvar outer = Outer{Base: nil}\n"),
    ]);
    let home = Home::new().within(repo.path());
    let agent = Agent::start(&home).await;

    let answer = agent
        .ask("usages", json!({"symbol": "State.request"}))
        .await;
    let to_check = listed(&answer, "Imports and other code");
    for place in ["client.ts:5", "short.ts:3"] {
        assert!(to_check.contains(&place), "{answer}");
    }
    assert_eq!(listed(&answer, "Uses of namesakes"), ["client.ts:8"]);
    assert_eq!(listed(&answer, "Comments"), ["client.ts:11"]);

    // An embedded field takes the name of its type.
    let answer = agent.ask("usages", json!({"symbol": "app.Base"})).await;
    assert_eq!(listed(&answer, "Other uses"), ["use.go:3"]);

    repo.edit("base.go", "type Base", "type Core");
    let before = json!({"symbol": "app.Base", "at": "HEAD"});
    assert_eq!(agent.ask("usages", before).await, answer);
}

#[tokio::test]
async fn usages_has_each_overload_and_each_call_of_an_inherited_constructor() {
    let overloads = "from typing import overload\n\n@overload\ndef pick(one: int): ...\n\
                     @overload\ndef pick(one: str): ...\ndef pick(one):\n    return one\n";
    let classes = "export class Basket { constructor(size: number) {} }\n\
                   export class Big extends Basket {}\n\
                   export class Own extends Basket { constructor() { super(1) } }\n\
                   export const big = () => new Big(1)\n\
                   export const own = () => new Own()\n";
    let repo = TestRepo::with_files(&[("pick.py", overloads), ("basket.ts", classes)]);
    let home = Home::new().within(repo.path());
    let agent = Agent::start(&home).await;

    let answer = agent.ask("usages", json!({"symbol": "pick"})).await;
    assert_eq!(
        listed(&answer, "Declarations"),
        ["pick.py:4", "pick.py:6", "pick.py:7"]
    );

    let constructor = "Basket.constructor";
    let answer = agent.ask("usages", json!({"symbol": constructor})).await;
    assert_eq!(listed(&answer, "Calls"), ["basket.ts:3", "basket.ts:4"]);
    assert_eq!(
        names(&home.json(&["callers", constructor])),
        ["Own.constructor", "big"]
    );
}

#[tokio::test]
async fn a_long_list_keeps_every_place_and_the_text_of_the_code() {
    let calls = "total()\n".repeat(2000);
    let spares: String = (0..120)
        .map(|number| format!("function spare{number}() {{}}\n"))
        .collect();
    let repo = TestRepo::with_files(&[
        (
            "cart.ts",
            &format!("export function total() {{}}\n{spares}"),
        ),
        (
            "cart.test.ts",
            &format!("import {{ total }} from './cart'\n{calls}"),
        ),
        (
            "till.ts",
            "import { total } from './cart'\nconst sum$ = total()\nconst rest$ = 1\n",
        ),
        ("till.html", "<p>{{ rest$ }}</p>\n"),
    ]);
    let home = Home::new().within(repo.path());
    let agent = Agent::start(&home).await;

    let answer = agent.ask("usages", json!({"symbol": "total"})).await;
    assert_has(
        &answer,
        "Calls (2001):\n- till.ts:2: const sum$ = total()\n- cart.test.ts:2, 3, ",
    );
    assert_has(&answer, ", 2000, 2001\n");
    assert_has(&answer, "- till.ts:1: import");

    let answer = agent.ask("unused", json!({})).await;
    assert_has(&answer, "function spare119 ");
    assert!(!answer.contains("rest$"), "{answer}");
}
