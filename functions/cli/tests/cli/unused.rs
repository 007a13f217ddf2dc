//! `unused`.

use codewake_tests::TestRepo;

use crate::harness::{Home, names};

const TOOL: &str = r#"package main

import "fmt"

const (
	skipped = iota
	first
)

const lonely = 1

type shape interface{ area() int }

type square struct{ Side int }

func (s square) area() int      { return s.Side }
func (s square) String() string { return "square" }
func (s square) Describe()      {}
func (s square) perimeter() int { return 0 }

type circle struct{ radius int }

func (circle) area() int { return 0 }

var registered = register()

func register() bool { return true }

func main() { fmt.Println(shape(square{first}).area()) }

// ping and pong call only each other.
func ping() { pong() }
func pong() { ping() }

func Forgotten() {}

func inAssembly() {}

//export forC
func forC() {}

func tested() {}
"#;

#[test]
fn unused_lists_what_can_go_and_nothing_that_could_be_used() {
    let repo = TestRepo::with_files(&[
        ("go.mod", "module example.com/tool\n"),
        ("main.go", TOOL),
        (
            "main_amd64.s",
            "TEXT ·start(SB),0,$0\n\tCALL ·inAssembly(SB)\n",
        ),
        (
            "main_test.go",
            "package main\n\nimport \"testing\"\n\nfunc TestIt(*testing.T) { tested() }\n",
        ),
        (
            "api/api.go",
            "package api\n\nfunc Public() { helper() }\nfunc helper() {}\n",
        ),
        ("internal/util/util.go", "package util\n\nfunc Spare() {}\n"),
    ]);
    let home = Home::new().within(repo.path());

    assert_eq!(
        names(&home.json(&["unused"])),
        [
            "Spare",
            "lonely",
            "square.perimeter",
            "circle",
            "circle.area",
            "ping",
            "pong",
            "Forgotten"
        ]
    );

    repo.edit("main.go", "func main() {", "func main() { ping();");
    assert!(!names(&home.json(&["unused"])).contains(&"pong"));
}

#[test]
fn an_export_is_unused_if_no_importer_or_framework_could_have_it() {
    let sale = "import { used } from './tax'\nimport './pages/home'\nused()\n";
    let tax = "export function used() {}\nexport function spare() {}\n\
               export function shown() {}\nexport default function plain() {}\n";
    let repo = TestRepo::with_files(&[
        ("package.json", r#"{"name":"shop","main":"dist/index.js"}"#),
        ("src/index.ts", "export * from './public'\n"),
        ("src/sale.ts", sale),
        ("src/public.ts", "export * from './deep'\n"),
        ("src/deep.ts", "export function passedOn() {}\n"),
        ("src/tax.ts", tax),
        ("src/pages/home.ts", "export function getStaticProps() {}\n"),
        ("src/loaded.ts", "export function byPath() {}\n"),
        (
            "src/env.ts",
            "export {}\ndeclare global { interface Window { shop: 1 } }\n",
        ),
        ("guide.mdx", "import { shown } from './src/tax'\n"),
    ]);
    let home = Home::new().within(repo.path());

    assert_eq!(names(&home.json(&["unused"])), ["spare"]);
}
