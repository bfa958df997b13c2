//! Turns the Rust blocks of README.md and `docs/*.md` into modules, one a page. Doctests would strip their `#[test]`s.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new("..");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let (readme, docs) = (root.join("README.md"), root.join("docs"));
    println!("cargo::rerun-if-changed={}", readme.display());
    println!("cargo::rerun-if-changed={}", docs.display());

    let mut pages = fs::read_dir(docs)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    pages.push(readme);
    pages.retain(|page| page.is_file() && page.extension().is_some_and(|extension| extension == "md"));
    pages.sort();

    let mut modules = String::new();
    for page in pages {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let source = out.join(format!("{name}.md.rs"));
        fs::write(&source, rust_of(&fs::read_to_string(&page)?))?;
        let gate = if name == "files" { "#[cfg(feature = \"files\")]" } else { "" };
        writeln!(modules, "{gate} #[allow(dead_code)] #[path = {source:?}] mod {name}_md;")
            .expect("a String takes any text");
    }
    fs::write(out.join("pages.rs"), modules)
}

/// The page with all but its `rust` blocks blanked, so that an error's line number is the page's own.
/// Each `fn main` becomes a test.
fn rust_of(page: &str) -> String {
    let mut source = String::new();
    let mut open_block_runs = None;
    for (number, line) in (1..).zip(page.lines()) {
        match (line.trim_start().strip_prefix("```"), open_block_runs) {
            (Some(tags), None) => open_block_runs = Some(runs(tags)),
            (Some(_), Some(_)) => open_block_runs = None,
            (None, Some(true)) => match line.strip_prefix("fn main(") {
                Some(rest) => source += &format!("#[test] fn main_at_line_{number}({rest}"),
                None => source += line,
            },
            (None, _) => {}
        }
        source.push('\n');
    }
    source + "#[allow(unused_imports)]\nuse pipeline_test::prelude::*;\n"
}

fn runs(tags: &str) -> bool {
    let has = |wanted| tags.split(',').any(|tag| tag.trim() == wanted);
    has("rust") && !has("ignore")
}
