//! `--all-repos`: the users of a symbol in other repositories.

use codewake_tests::TestRepo;
use serde_json::json;

use crate::agent::Agent;
use crate::fixture::web;
use crate::harness::{Home, assert_has, column, names, path};

#[tokio::test]
async fn callers_and_uses_are_found_in_the_other_repositories() {
    let library = web();
    let client = TestRepo::with_files(&[
        ("go.mod", "module example.com/client\n"),
        (
            "main.go",
            "package main\n\nimport \"example.com/web\"\n\nfunc stop(c *web.Context) { c.Abort() }\n",
        ),
    ]);
    let home = Home::indexed(&library);
    let own = home.json(&["status"])["repo_id"].clone();
    let other = home.json(&["index", path(client.path())])["repo_id"].clone();

    let callers = home.json(&["callers", "Abort", "--all-repos"]);
    assert_eq!(names(&callers), ["TestAbort", "stop"]);
    assert_eq!(json!(column(&callers, "/repo_id")), json!([own, other]));
    assert!(names(&home.json(&["refs", "Context", "--all-repos"])).contains(&"stop"));
    assert_eq!(names(&home.json(&["callers", "Abort"])), ["TestAbort"]);

    let agent = Agent::start(&home).await;
    let arguments = json!({"symbol": "Abort", "all_repos": true});
    assert_has(&agent.ask("usages", arguments).await, "main.stop main.go:5");
}

#[test]
fn a_call_on_what_a_library_returns_is_a_guess_where_it_is_imported() {
    let library = TestRepo::with_files(&[
        ("go.mod", "module example.com/till\n"),
        (
            "till.go",
            "package till\n\ntype Till struct{}\n\nfunc New() Till { return Till{} }\nfunc (Till) Ring() {}\n",
        ),
        (
            "shop/__init__.py",
            "class Cart:\n    def pay(self): pass\n\ndef make():\n    return Cart()\n",
        ),
    ]);
    let go = "package app\n\nimport (\n\t\"example.com/bell\"\n\t\"example.com/till\"\n)\n\n\
              func guessed() { till.New().Ring() }\nfunc other() { bell.New().Ring() }\n\
              func sure(it till.Till) { it.Ring() }\n";
    let client = TestRepo::with_files(&[
        ("go.mod", "module example.com/app\n"),
        ("app.go", go),
        (
            "buy.py",
            "import shop\n\ndef buy():\n    shop.make().pay()\n",
        ),
        ("wage.py", "def wage(boss):\n    boss.pay()\n"),
    ]);
    let home = Home::indexed(&library);
    home.json(&["index", path(client.path())]);

    let callers = home.json(&["callers", "Till.Ring", "--all-repos"]);
    assert_eq!(names(&callers), ["guessed", "sure"]);
    assert_eq!(
        [&callers[0]["by_name"], &callers[1]["by_name"]],
        [true, false]
    );

    let callers = home.json(&["callers", "Cart.pay", "--all-repos"]);
    assert_eq!(names(&callers), ["buy"]);
    assert_eq!(callers[0]["by_name"], true);
}
