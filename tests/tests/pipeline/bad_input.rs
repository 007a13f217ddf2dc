//! A file that cannot be read is a diagnostic, the rest is indexed, and history agrees with the tip.

use std::fs;
use std::path::PathBuf;

use codewake_contracts::{Run, RunStatus};
use codewake_tests::{TestRepo, check_deltas};

use crate::home::{Home, assert_same};
use crate::project::{rearrange, small_project};

fn reported(run: &Run) -> Vec<(&str, &str)> {
    let diagnostics = run.diagnostics.iter();
    diagnostics
        .map(|found| (found.file_path.as_deref().unwrap_or_default(), &*found.code))
        .collect()
}

#[test]
fn files_that_are_passed_over_are_reported() {
    let checkout = small_project();
    let nested = format!(
        "package cart\nvar x = {}1{}\n",
        "(".repeat(50_000),
        ")".repeat(50_000)
    );
    checkout
        .write("cart/binary.go", b"package cart\0\x01")
        .write("cart/broken.go", "package cart\n\nfunc Broken( {\n")
        .write(
            "cart/huge.go",
            format!("package cart\n{}", "//\n".repeat(6 << 20)),
        )
        .write(
            "cart/lfs.go",
            "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
        )
        .write("cart/nested.go", nested)
        .write("tool.lua", "print()\n");
    checkout.commit("Add trouble");

    let home = Home::new();
    let run = home.index(&checkout);

    assert_eq!(
        reported(&run),
        [
            ("cart/binary.go", "binary_content"),
            ("cart/broken.go", "syntax_error"),
            ("cart/huge.go", "file_too_large"),
            ("cart/lfs.go", "lfs_pointer"),
            ("cart/nested.go", "nesting_too_deep"),
        ]
    );
    assert_eq!(
        (run.status, run.skipped_languages["lua"]),
        (RunStatus::Complete, 1)
    );
    assert!(home.export(&checkout).contains("Cart.Total"));
    assert_eq!(check_deltas(&home.repo(&checkout)).unwrap(), 4);
    assert_eq!(home.index(&checkout).status, RunStatus::Unchanged);
}

#[cfg(unix)]
#[test]
fn a_file_that_becomes_a_link_leaves_the_graph() {
    let checkout = small_project();
    let home = Home::of(&checkout);

    checkout.remove("cart/tax.go");
    std::os::unix::fs::symlink("cart.go", checkout.path().join("cart/tax.go")).unwrap();
    checkout.commit("Link it");

    assert_eq!(
        reported(&home.index(&checkout)),
        [("cart/tax.go", "symlink")]
    );
    assert!(!home.export(&checkout).contains(r#""name":"Tax""#));
    home.assert_as_cold(&checkout, "linked");
}

#[test]
fn files_as_editors_save_them_give_the_graph_of_clean_ones() {
    let code = "package café\n\n// Price is in cents.\nfunc Price() int {\n\treturn rate()\n}\n\nfunc rate() int { return 1 }\n";
    let text = "Café\n====\n\n```sh\n# not a heading\n```\n\n## Use\n\nCall `Price`.\n";
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));

    let export = |code: &str, text: &str| {
        let checkout = TestRepo::with_files(&[("my café/le prix.go", code), ("Read Me.MD", text)]);
        let home = Home::new();
        assert_eq!(reported(&home.index(&checkout)), []);
        home.export(&checkout)
    };

    let clean = export(code, text);
    assert!(clean.contains(r#""kind":"calls""#) && !clean.contains("not a heading"));
    assert_same(
        &export(&saved(code), &saved(text)),
        &clean,
        "CRLF, a mark and no final newline",
    );
}

/// A loose object, moved out of git's sight as if a partial clone had not fetched it.
struct HiddenBlob(PathBuf);

impl HiddenBlob {
    fn of(checkout: &TestRepo, revision: &str) -> Self {
        let id = checkout
            .git()
            .revparse_single(revision)
            .unwrap()
            .id()
            .to_string();
        let object = checkout
            .git()
            .path()
            .join("objects")
            .join(&id[..2])
            .join(&id[2..]);

        fs::rename(&object, object.with_extension("hidden")).unwrap();
        Self(object)
    }

    fn restore(self) {
        fs::rename(self.0.with_extension("hidden"), &self.0).unwrap();
    }
}

#[test]
fn a_missing_blob_is_reported_and_read_once_it_is_back() {
    let checkout = small_project();
    let hidden = HiddenBlob::of(&checkout, "HEAD:cart/tax.go");
    let home = Home::new();
    let run = home.index(&checkout);
    assert_eq!(
        (reported(&run), run.commits_analyzed),
        (
            vec![("", "missing_object"), ("cart/tax.go", "missing_object")],
            3
        )
    );
    assert_eq!(home.index(&checkout).status, RunStatus::Unchanged);

    hidden.restore();
    assert_eq!(home.index(&checkout).files_parsed, 1);
    home.assert_as_cold(&checkout, "fetched");
}

#[test]
fn history_that_lacked_a_blob_is_analysed_again_only_once_it_is_back() {
    let checkout = small_project();
    let hidden = HiddenBlob::of(&checkout, "HEAD~1:cart/cart.go");
    let home = Home::new();
    assert_eq!(reported(&home.index(&checkout)), [("", "missing_object")]);

    rearrange(&checkout);
    assert_eq!(home.index(&checkout).commits_analyzed, 1);

    hidden.restore();
    assert_eq!(reported(&home.index(&checkout)), []);
    home.assert_as_cold(&checkout, "fetched");
}

#[test]
fn a_shallow_boundary_is_flagged_and_filled_in_once_the_clone_is_deepened() {
    let checkout = small_project();
    let boundary = checkout.commits().remove(1);
    let marker = checkout.path().join(".git/shallow");

    fs::write(&marker, format!("{boundary}\n")).unwrap();
    let home = Home::new();
    assert_eq!(home.index(&checkout).commits_analyzed, 2);

    let delta = home.repo(&checkout).delta(&boundary).unwrap().unwrap();
    assert!(delta.shallow_boundary && delta.nodes.added.is_empty());
    assert_eq!(home.index(&checkout).status, RunStatus::Unchanged);

    fs::remove_file(marker).unwrap();
    assert_eq!(home.index(&checkout).commits_analyzed, 2);
    home.assert_as_cold(&checkout, "deepened");
}
