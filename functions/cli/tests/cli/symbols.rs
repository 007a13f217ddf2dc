//! Questions about one symbol.

use codewake_tests::TestRepo;
use serde_json::json;

use crate::fixture;
use crate::harness::{Home, assert_has, column, names, path};

#[test]
fn a_symbol_is_found_however_it_is_typed() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);
    let id = home.json(&["symbol", "Context.JSON"])["id"].clone();
    let absolute = format!("{}/context.go:14", path(repo.path()));

    for typed in [
        "web.Context.JSON",
        "(*Context).JSON",
        "example.com/web.(*Context).JSON",
        "example.com/web.(*Context).JSON.func1.2()",
        "func (c *Context) JSON(value any)",
        "web.JSON",
        "context.json",
        "Session.JSON",
        "context.go:10",
        "./context.go:14:2",
        &absolute,
        id.as_str().unwrap(),
    ] {
        assert_eq!(home.json(&["symbol", typed])["id"], id, "{typed}");
    }
    assert_eq!(home.json(&["symbol", "render.Render"])["kind"], "interface");
    assert_eq!(home.json(&["symbol", "render"])["kind"], "package");
    assert_eq!(
        home.json(&["symbol", "context.go:7"])["name"],
        "Context.Keys"
    );
}

#[test]
fn an_ambiguous_or_unknown_symbol_is_refused_with_candidates() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);

    let ambiguous = home.refusal(&["callers", "JSON", "--json"]);
    assert_has(&ambiguous, "web.Context.JSON  context.go:13");
    assert_has(&ambiguous, "render.JSON       render/render.go:7");

    assert_has(
        &home.refusal(&["callers", "Context.Abrot"]),
        "web.Context.Abort",
    );
    assert_has(&home.refusal(&["callers", "context.go:2"]), "web.Context");
    assert_has(&home.refusal(&["callers", " "]), "name a symbol");

    let near = home.refusal(&["callers", "Txt.Rendr"]);
    assert_has(near.lines().nth(1).unwrap(), "render.Text.Render");
}

#[test]
fn an_outside_type_is_not_confused_with_a_field_of_its_name() {
    let repo = fixture::web();
    repo.write("serve.go", include_str!("fixture/serve.go"))
        .commit("Serve");

    let found = Home::indexed(&repo).json(&["impls", "http.Handler"]);
    assert_eq!(names(&found), ["Engine"]);
}

#[test]
fn symbol_has_the_doc_comment_the_source_and_the_mentions() {
    let repo = fixture::web();
    let detail = Home::indexed(&repo).json(&["symbol", "Context.JSON"]);

    assert_eq!(
        detail["doc"],
        "JSON writes the value as the body of the response."
    );
    assert_eq!(
        detail["source"],
        "func (c *Context) JSON(value any) {\n\tc.Render(render.JSON{Value: value})\n}"
    );
    assert_eq!(column(&detail["mentions"], "/section/name"), ["Responses"]);
    assert_eq!(detail["mentions"][0]["line"], 7);
}

#[test]
fn callers_come_with_their_sites_and_are_marked_when_through_an_interface() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);

    let direct = home.json(&["callers", "Context.JSON"]);
    assert_eq!(names(&direct), ["Context.Fail"]);
    assert_eq!(direct[0]["via_interface"], false);
    assert_eq!(
        direct[0]["sites"],
        json!([{"file": "context.go", "line": 24}, {"file": "context.go", "line": 25}])
    );

    let indirect = home.json(&["callers", "Text.Render"]);
    assert_eq!(names(&indirect), ["Context.Render"]);
    assert_eq!(indirect[0]["via_interface"], true);

    assert_eq!(
        names(&home.json(&["callees", "Context.Render"])),
        ["Render.Render"]
    );
    assert_eq!(
        names(&home.json(&["refs", "render.JSON"])),
        ["Context.JSON", "JSON.Render"]
    );
}

#[test]
fn impls_goes_both_ways() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);

    assert_eq!(
        names(&home.json(&["impls", "render.Render"])),
        ["JSON", "Text"]
    );
    assert_eq!(names(&home.json(&["impls", "Text"])), ["Render"]);
    assert_eq!(
        names(&home.json(&["impls", "Render.Render"])),
        ["JSON.Render", "Text.Render"]
    );
    assert_has(&home.text(&["impls", "Context.JSON"]), "implements nothing");
}

#[test]
fn a_versioned_package_is_shown_by_a_name_that_can_be_typed_back() {
    let source = "package a\n\nimport \"math/rand/v2\"\n\nfunc Roll() { rand.IntN(6) }\n";
    let repo = TestRepo::with_files(&[("a.go", source)]);
    let home = Home::indexed(&repo);

    assert_has(&home.text(&["callees", "Roll"]), " rand/v2.IntN");
    for typed in ["rand/v2.IntN", "rand.IntN"] {
        assert_eq!(names(&home.json(&["callers", typed])), ["Roll"]);
    }
}

#[test]
fn impact_and_tests_follow_calls_to_any_depth() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);

    let impact = home.json(&["impact", "Context.Render"]);
    assert_eq!(names(&impact), ["Context.JSON", "Context.Fail", "TestFail"]);
    assert_eq!(
        column(&impact[2]["path"], "/name"),
        ["Context.Fail", "Context.JSON", "Context.Render"]
    );
    assert_eq!(
        names(&home.json(&["impact", "Context.Render", "--depth", "1"])),
        ["Context.JSON"]
    );

    let tests = home.json(&["tests", "Context.Render"]);
    assert_eq!(column(&tests["tests"], "/name"), ["TestFail"]);
    assert_eq!(tests["test_packages"], json!(["."]));
}

#[test]
fn a_cut_list_gives_its_exact_total() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);

    let text = home.text(&["impact", "Context.Render", "--limit", "1"]);
    assert_has(&text, "3 dependents");
    assert_has(&text, "and 2 more");

    let json = home.exits(0, &["impact", "Context.Render", "--limit", "1", "--json"]);
    assert_has(&json.err, "1 of 3");
}

#[test]
fn an_answer_says_what_it_could_be_missing() {
    let repo = fixture::web();
    repo.write(
        "plugin.go",
        "package web\n\nfunc load() {\n\tundeclared().Abort()\n}\n",
    );
    repo.write("broken.go", "package web\n\nfunc half( {\n");
    repo.commit("Add code that does not compile");
    let home = Home::new().within(repo.path());
    home.json(&["index", "."]);

    let notes = home.exits(0, &["callers", "Context.Abort"]).err;
    assert_has(
        &notes,
        "1 unresolved call could add to this: Abort at plugin.go:4",
    );
    assert_has(&notes, "broken.go could not be read in full");
}

#[test]
fn the_builds_of_one_declaration_are_asked_about_together() {
    let repo = fixture::web();
    for system in ["linux", "windows"] {
        let source = format!("package web\n\nfunc open() {{}}\n\nfunc {system}() {{ open() }}\n");
        repo.write(&format!("open_{system}.go"), source);
    }
    repo.commit("Open on two systems");
    let home = Home::indexed(&repo);

    assert_eq!(
        names(&home.json(&["callers", "open"])),
        ["linux", "windows"]
    );
    assert_eq!(
        names(&home.json(&["callers", "open_linux.go:3"])),
        ["linux"]
    );
}

#[test]
fn at_answers_about_any_commit_as_an_index_of_it_would() {
    let repo = fixture::web();
    repo.tag("v1");
    let then = Home::indexed(&repo).text(&["export"]);
    repo.edit(
        "context.go",
        "\tc.JSON(\"first\")\n\tc.JSON(\"second\")\n",
        "\tc.Abort()\n",
    );
    repo.commit("Abort on failure");
    let home = Home::indexed(&repo);

    assert_eq!(home.json(&["callers", "Context.JSON"]), json!([]));
    assert_eq!(
        names(&home.json(&["callers", "Context.JSON", "--at", "v1"])),
        ["Context.Fail"]
    );
    assert_has(
        &home.text(&["symbol", "Context.Fail", "--at", "HEAD~1"]),
        "second",
    );
    assert_eq!(
        names(&home.json(&["search", "second", "--at", "v1"])),
        ["Context.Fail"]
    );
    assert_eq!(home.text(&["export", "--at", "v1"]), then);
    assert_has(&home.refusal(&["export", "--at", "v9"]), "v9");
}

#[test]
fn a_class_comes_before_the_constructors_that_share_its_name() {
    let repo = fixture::web();
    let cart = "class Cart {\n  Cart() {}\n  Cart(int size) {}\n}\n";
    repo.write("Cart.java", cart).write(
        "Shop.java",
        "class Shop {\n  Object open() { return new Cart(); }\n}\n",
    );
    let home = Home::new().within(repo.path());

    assert_has(&home.text(&["symbol", "Cart"]), "Cart.java:1  class");
    assert_has(&home.text(&["symbol", "Cart.Cart"]), "  method");
    assert_eq!(names(&home.json(&["callers", "Cart"])), ["Shop.open"]);
}

#[test]
fn a_search_keeps_to_a_language_and_refuses_one_that_is_not_read() {
    let repo = fixture::web();
    repo.write("client.py", "def abort():\n    pass\n");
    let home = Home::new().within(repo.path());
    let search = |language| home.json(&["search", "abort", "--language", language]);

    assert_eq!(names(&search("python")), ["abort"]);
    assert_eq!(names(&search("go"))[0], "Context.Abort");
    assert_has(
        &home.refusal(&["search", "abort", "--language", "py"]),
        "no language named `py`",
    );
}

#[test]
fn search_and_the_package_map_describe_the_repository() {
    let repo = fixture::web();
    let home = Home::indexed(&repo);

    assert_eq!(
        names(&home.json(&["search", "write", "response", "body"]))[0],
        "Context.JSON"
    );
    assert_eq!(
        names(&home.json(&["search", "stop", "--kind", "section"])),
        ["Stopping early"]
    );
    assert_eq!(home.text(&["packages"]), ".       → render\nrender\n");
    assert_eq!(
        column(&home.json(&["overview"])["packages"], "/directory"),
        ["render", "."]
    );
}

#[test]
fn a_docs_only_index_says_why_it_has_no_symbol() {
    let repo = fixture::web();
    let home = Home::new().within(repo.path());
    home.json(&["index", "--docs-only"]);

    for command in [
        "symbol", "callers", "callees", "refs", "impls", "impact", "tests", "log",
    ] {
        assert_has(
            &home.refusal(&[command, "Context.JSON"]),
            "index again without --docs-only",
        );
    }
    for command in ["show", "delta"] {
        assert_has(
            &home.refusal(&[command, "HEAD"]),
            "index again without --docs-only",
        );
    }
    assert_has(
        &home.exits(0, &["log"]).err,
        "index again without --docs-only",
    );
    assert_eq!(home.json(&["symbol", "Responses"])["kind"], "section");

    home.json(&["index"]);
    assert_eq!(
        names(&home.json(&["callers", "Context.JSON"])),
        ["Context.Fail"]
    );
}

#[test]
fn callers_names_the_command_that_lists_other_uses() {
    let repo = fixture::web();
    let notes = Home::indexed(&repo).exits(0, &["callers", "Context"]).err;
    assert_has(
        &notes,
        "without calling it; `codewake refs` lists such uses",
    );
}

#[test]
fn a_call_through_an_unnamed_interface_is_marked() {
    let repo = fixture::web();
    let source = "package web\n\nfunc stop(it interface{ Abort() }) { it.Abort() }\n";
    repo.write("stop.go", source).commit("Stop anything");
    let home = Home::indexed(&repo);

    let callers = home.json(&["callers", "Context.Abort"]);
    assert_eq!(names(&callers), ["stop", "TestAbort"]);
    assert_eq!(callers[0]["via_interface"], true);
    assert_eq!(callers[1]["via_interface"], false);
    assert_has(
        &home.text(&["callers", "Context.Abort"]),
        "through an unnamed interface",
    );
}

fn shop() -> TestRepo {
    TestRepo::with_files(&[
        ("package.json", r#"{"name": "shop", "main": "web/cart.ts"}"#),
        (
            "web/cart.ts",
            "/** Holds items. */\nexport class Basket {\n  constructor(public size: number) {}\n  total() { return 0; }\n}\n\
             export class Gift extends Basket {}\nexport function open() { return new Basket(1).total(); }\nfunction spare() {}\n",
        ),
        (
            "shop/cart.py",
            "class Cart:\n    \"\"\"Holds items.\n\n    Any number.\n    \"\"\"\n\n    def __init__(self): pass\n\n\
             def make():\n    return Cart()\n\ndef _spare(): pass\n\ndef _on_pay(): pass\n\n\
             def run(event):\n    globals()[\"_on_\" + event]()\n",
        ),
        ("shop/__init__.py", ""),
        (
            "shop/stream.py",
            "import io\n\nclass _Raw:\n    def seekable(self): pass\n\ntext = io.TextIOWrapper(_Raw())\n",
        ),
        (
            "web/cart.test.ts",
            "describe(\"Basket\", () => { it(\"holds\", () => {}); });\n",
        ),
        (
            "src/till.rs",
            "pub struct Till;\nimpl Till {\n    /// Adds up.\n    #[inline]\n    pub fn sum(&self) {}\n}\nfn ring(till: Till) { till.sum() }\n",
        ),
        (
            "Order.java",
            "package acme.shop;\nclass Order {\n  void add(int a) {}\n  void add(String a) {}\n}\n",
        ),
    ])
}

#[test]
fn symbols_of_every_language_are_named_as_its_users_write_them() {
    let repo = shop();
    let home = Home::new().within(repo.path());

    for (typed, name, doc) in [
        ("cart.Basket", "Basket", json!("Holds items.")),
        ("Gift.total", "Basket.total", json!(null)),
        (
            "shop.cart.Cart",
            "Cart",
            json!("Holds items.\n\nAny number."),
        ),
        ("shop/cart.py::make", "make", json!(null)),
        ("crate::till::Till::sum", "Till.sum", json!("Adds up.")),
        ("acme.shop.Order#add", "Order.add", json!(null)),
    ] {
        let found = home.json(&["symbol", typed]);
        assert_eq!(
            [&found["name"], &found["doc"]],
            [&json!(name), &doc],
            "{typed}"
        );
    }

    assert_eq!(
        column(&home.json(&["symbol", "add"])["twins"], "/name"),
        ["Order.add"]
    );
    assert_eq!(names(&home.json(&["impls", "Basket"])), ["Gift"]);
    assert_eq!(names(&home.json(&["callers", "Basket"])), ["open"]);
    assert_eq!(names(&home.json(&["callers", "Cart"])), ["make"]);
    assert_eq!(names(&home.json(&["unused"])), ["_spare", "spare"]);
    assert!(column(&home.json(&["packages"])["packages"], "/directory").contains(&"web"));

    let guesses = home.json(&["callers", "Till::sum"]);
    assert_eq!(
        (names(&guesses), &guesses[0]["by_name"]),
        (vec!["ring"], &json!(true))
    );
    assert_has(
        &home.exits(0, &["tests", "Till::sum"]).err,
        "names in Rust are not resolved",
    );
}
