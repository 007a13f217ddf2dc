use std::sync::Arc;

use codewake_engine::graph::Hashes;

use super::{Detail, parse};
use crate::syntax::{File, Module};

fn file(declarations: &str) -> File {
    let file = parse(&format!("package a\n{declarations}"), Detail::Bodies, None);
    assert_eq!(file.gaps.problems, [], "{declarations}");
    file
}

fn hashes(declaration: &str) -> Hashes {
    file(declaration).decls.last().unwrap().decl.outline.hashes
}

/// Which of header, body and comment differ.
fn differences(old: &str, new: &str) -> [bool; 3] {
    let (old, new) = (hashes(old), hashes(new));
    [
        old.header != new.header,
        old.body != new.body,
        old.comment != new.comment,
    ]
}

#[test]
fn hashes_tell_the_parts_of_a_declaration_apart() {
    let old = "// F adds.\nfunc F(a, b int) int { return F(a, b) }";
    let cases = [
        (
            "//   F adds.\nfunc F(\n\ta,\n\tb int,\n) int {\n\treturn F(a,b)\n}\n",
            [false, false, false],
        ),
        (
            "// F adds.\nfunc G(a, b int) int { return G(a, b) }",
            [false, false, false],
        ),
        (
            "// F adds.\nfunc F(a, b uint) int { return F(a, b) }",
            [true, false, false],
        ),
        (
            "// F adds.\nfunc F(a, b int) int { return F(b, a) }",
            [false, true, false],
        ),
        (
            "// F adds.\n//go:noinline\nfunc F(a, b int) int { return F(a, b) }",
            [false, true, false],
        ),
        (
            "// F adds.\nfunc F(a, b int) int { return /* why */ F(a, b) }",
            [false, false, true],
        ),
    ];
    for (new, expected) in cases {
        assert_eq!(differences(old, new), expected, "{new}");
    }
}

#[test]
fn some_comments_and_positions_are_code() {
    let example = |output| format!("func Example() {{\n\t// Output:\n\t// {output}\n}}");
    assert_eq!(
        differences(&example("1"), &example("2")),
        [false, true, false]
    );
    assert_eq!(
        differences("const (A = iota; B)", "const (A = iota; New; B)"),
        [false, true, false]
    );
    assert_eq!(
        differences("const (A = 1; B = 2)", "const (A = 1; New = 5; B = 2)"),
        [false; 3]
    );
    assert_eq!(
        differences("func (T) M() {}", "func (*T) M() {}"),
        [true, false, false]
    );
}

#[test]
fn outlines_have_true_lines_and_one_line_signatures() {
    let file = file(
        "\n// Detached.\n\n// T holds.\n// Twice.\ntype T[K comparable] struct {\n\tA, B int // beside A\n\t// Above C.\n\t*C `tag`\n}\n\
         func (t *T[K]) Do(\n\ta int, // first\n) error {\n\treturn nil\n}\nvar (\n\tlong = []int{\n\t\t1,\n\t}\n\tshort = 1\n)\n",
    );

    let outlines: Vec<_> = (file
        .decls
        .iter()
        .map(|placed| (placed.chunk(), &placed.decl.outline.signature)))
    .map(|(chunk, signature)| {
        (
            signature.as_str(),
            chunk.doc_line,
            chunk.start_line,
            chunk.end_line,
        )
    })
    .collect();
    assert_eq!(
        outlines,
        [
            ("type T[K comparable] struct", 5, 7, 11),
            ("func (t *T[K]) Do(a int) error", 12, 12, 16),
            ("var long", 18, 18, 20),
            ("var short = 1", 21, 21, 21)
        ]
    );

    let members = file.decls[0].decl.members.iter();
    let members: Vec<_> = members
        .map(|member| {
            (
                member.name.as_str(),
                member.offset,
                member.outline.doc_lines,
            )
        })
        .collect();
    assert_eq!(members, [("A", 1, 0), ("B", 1, 0), ("C", 3, 1)]);
}

#[test]
fn the_grammar_s_ambiguous_corners_parse() {
    file(
        "type A [N]int\ntype B [N * 2]int\ntype C[P *T,] int\ntype D[P interface{ *T }] int\ntype E[P ~[]T | int] = int\n\
         type F struct { G[int]; h [2]int; i, j []G[int]; k.L }\n\
         func f(G[int], []int, ...k.L) (<-chan <-chan int, chan<- func())\n\
         func g(a, b [2]int) {\n\
           if x == (T{}) { for range []T{{}} {} }\n\
           switch f := func() bool { return T{} == x }; f() { default: }\n\
           _, _, _ = a[:], a[1:2:3], 0x1p-2+1e+3-0xe+1\n\
           _ = (<-chan int)(nil); _ = <-c; _ = '\\''; label:\n\
         }",
    );
}

#[test]
fn what_go_cannot_parse_is_a_problem() {
    let statements = [
        "if x = y {}",
        "if x := 0; {}",
        "goto",
        "defer f",
        "var x",
        "var x T[]",
        "_ = a[::]",
        "_ = a[1:2:]",
        "for a, b, c = range d {}",
        "☹ := 1",
    ];
    for statement in statements {
        let source = format!("package a\nfunc f() {{ {statement} }}");
        let problems = parse(&source, Detail::Bodies, None).gaps.problems;
        assert_eq!(problems.len(), 1, "{statement}");
    }
    file("func () f() { label /* why */ : a[0], é := 1, 2 }");
}

#[test]
fn an_edit_reads_only_the_declaration_that_it_touched() {
    let source =
        |body| format!("package a\n\nfunc A() {{}}\n\nfunc B() {{\n{body}}}\n\nfunc C() {{}}\n");
    let old = parse(&source(""), Detail::Bodies, None);
    let new = parse(&source("\tA()\n"), Detail::Bodies, Some(&old));

    let shared = old
        .decls
        .iter()
        .zip(&new.decls)
        .map(|(old, new)| Arc::ptr_eq(&old.decl, &new.decl));
    assert_eq!(Vec::from_iter(shared), [true, false, true]);
    assert_eq!(new, parse(&source("\tA()\n"), Detail::Bodies, None));
}

#[test]
fn a_problem_names_its_line_and_cause() {
    let file = parse(
        "package a\n\nvar s = \"open\n\nfunc F() {}\n",
        Detail::Bodies,
        None,
    );
    let problems: Vec<_> = file
        .gaps
        .problems
        .iter()
        .map(|problem| (problem.line, problem.message.as_str()))
        .collect();
    assert_eq!(
        problems,
        [(3, "expected an expression, found a string that never ends")]
    );
    let outlined = file.decls.iter().map(|placed| placed.decl.is_outlined);
    assert!(outlined.eq([true, false]));
}

#[test]
fn a_module_file_gives_its_path_and_local_replacements() {
    let module = Module::parse(
        "module a.com/m // note\r\nrequire(\r\n\tb.com/x v1.0.0\r\n)\r\nreplace b.com/x=>..\\x\r\n",
    );
    assert_eq!(module.path, "a.com/m");
    assert_eq!(
        module.local_replacements,
        [("b.com/x".into(), "../x".into())]
    );
    assert_eq!(module.directives, ["require b.com/x v1.0.0"]);
}

#[test]
fn a_skipped_body_ends_where_a_parsed_one_does() {
    let source = "package a\nfunc F() { s := \"}\\\"}\"; r := '}' // }\n/* }\n*/ if x /= 2; y { _ = `}\n` } }\nfunc G() {}\n";
    for detail in [Detail::Headers, Detail::Bodies] {
        let file = parse(source, detail, None);
        assert_eq!(file.gaps.problems, []);
        assert_eq!(Vec::from_iter(file.decls.iter().map(|it| it.line)), [2, 6]);

        for open in ["{", "{ \"", "{ /* }", "{ `}"] {
            let file = parse(&format!("package a\nfunc F() {open}"), detail, None);
            assert_eq!(file.gaps.problems.len(), 1, "{open}");
        }
    }
}
