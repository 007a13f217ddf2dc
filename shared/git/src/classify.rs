//! A file's kind and language, from its path alone.

use codewake_contracts::FileKind;

/// The `file_kind` and `language` of `files.changed`. An unrecognised language is `unknown`.
pub fn classify(path: &str) -> (FileKind, &'static str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (kind, language) = by_name(name).unwrap_or_else(|| by_extension(name));

    match kind {
        FileKind::Code if is_test(path, name, language) => (FileKind::Test, language),
        kind => (kind, language),
    }
}

fn by_name(name: &str) -> Option<(FileKind, &'static str)> {
    Some(match name {
        "go.mod" | "go.work" => (FileKind::Config, "gomod"),
        "go.sum" | "go.work.sum" => (FileKind::Config, "gosum"),
        "Makefile" | "makefile" | "GNUmakefile" => (FileKind::Config, "make"),
        "Dockerfile" | "Containerfile" => (FileKind::Config, "dockerfile"),
        "CODEOWNERS" | ".gitignore" | ".gitattributes" | ".gitmodules" | ".dockerignore"
        | ".editorconfig" => (FileKind::Config, "text"),
        "LICENSE" | "COPYING" | "NOTICE" | "AUTHORS" | "README" => (FileKind::Docs, "text"),
        _ => return None,
    })
}

fn by_extension(name: &str) -> (FileKind, &'static str) {
    use FileKind::{Asset, Code, Config, Docs, Unknown};

    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    // The Go tools read no `.GO` file, so only this extension is matched by case.
    if extension == "go" {
        return (Code, "go");
    }

    match extension.to_ascii_lowercase().as_str() {
        "md" | "mdc" | "mdx" => (Docs, "markdown"),
        "rst" => (Docs, "restructuredtext"),
        "adoc" | "asciidoc" => (Docs, "asciidoc"),
        "txt" => (Docs, "text"),

        "c" | "h" => (Code, "c"),
        "cc" | "cpp" | "cxx" | "hh" | "hpp" => (Code, "cpp"),
        "cs" => (Code, "csharp"),
        "css" | "scss" | "less" => (Code, "css"),
        "html" | "htm" => (Code, "html"),
        "java" => (Code, "java"),
        "js" | "jsx" | "mjs" | "cjs" => (Code, "javascript"),
        "kt" | "kts" => (Code, "kotlin"),
        "lua" => (Code, "lua"),
        "php" => (Code, "php"),
        "pl" | "pm" => (Code, "perl"),
        "proto" => (Code, "protobuf"),
        "py" | "pyi" => (Code, "python"),
        "rb" => (Code, "ruby"),
        "rs" => (Code, "rust"),
        "s" | "asm" => (Code, "assembly"),
        "scala" => (Code, "scala"),
        "sh" | "bash" | "zsh" => (Code, "shell"),
        "sql" => (Code, "sql"),
        "swift" => (Code, "swift"),
        "ts" | "tsx" | "mts" | "cts" => (Code, "typescript"),
        "vue" => (Code, "vue"),
        "y" => (Code, "yacc"),

        "hcl" | "tf" | "tfvars" => (Config, "hcl"),
        "ini" | "cfg" | "conf" | "env" | "properties" => (Config, "ini"),
        "json" | "jsonc" => (Config, "json"),
        "jsonnet" | "libsonnet" => (Config, "jsonnet"),
        "mk" => (Config, "make"),
        "toml" => (Config, "toml"),
        "xml" => (Config, "xml"),
        "yaml" | "yml" => (Config, "yaml"),

        "svg" => (Asset, "svg"),
        "csv" | "tsv" => (Asset, "csv"),
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "avif" | "ico" | "bmp" | "pdf" | "woff"
        | "woff2" | "ttf" | "otf" | "eot" | "mp3" | "mp4" | "wav" | "webm" | "zip" | "gz"
        | "tgz" | "tar" | "jar" | "wasm" | "bin" => (Asset, "binary"),

        _ => (Unknown, "unknown"),
    }
}

fn is_test(path: &str, name: &str, language: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    // A Go package may be called `test` and still be product code.
    if language == "go" {
        return stem.ends_with("_test");
    }

    stem.starts_with("test_")
        || ["_test", ".test", "_spec", ".spec"]
            .iter()
            .any(|suffix| stem.ends_with(suffix))
        || path
            .split('/')
            .any(|part| matches!(part, "test" | "tests" | "__tests__"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_have_the_kind_and_language_that_their_tools_give_them() {
        let cases = [
            ("internal/config/config.go", FileKind::Code, "go"),
            ("test/server.go", FileKind::Code, "go"),
            ("context_test.go", FileKind::Test, "go"),
            ("MAIN.GO", FileKind::Unknown, "unknown"),
            ("tools/go.mod", FileKind::Config, "gomod"),
            ("docs/Guide.MDX", FileKind::Docs, "markdown"),
            ("tests/README.md", FileKind::Docs, "markdown"),
            ("ui/App.test.tsx", FileKind::Test, "typescript"),
            ("v1.md/logo.PNG", FileKind::Asset, "binary"),
            ("md", FileKind::Unknown, "unknown"),
        ];
        for (path, kind, language) in cases {
            assert_eq!(classify(path), (kind, language), "{path}");
        }
    }
}
