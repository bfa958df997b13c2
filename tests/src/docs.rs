//! The Rust blocks of README.md and `docs/*.md`, which `build.rs` extracts. A page's blocks share one module.

include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// A block that needs an engine cannot be compiled here, so its lines are those of a project that CI compiles.
#[test]
fn each_ignored_block_is_taken_from_a_project() {
    fn read_all(path: &std::path::Path, extension: &str, texts: &mut Vec<String>) {
        if path.extension().is_some_and(|found| found == extension) {
            texts.push(std::fs::read_to_string(path).unwrap());
        } else if path.is_dir() && !path.ends_with("target") {
            path.read_dir().unwrap().for_each(|entry| read_all(&entry.unwrap().path(), extension, texts));
        }
    }
    let (root, mut pages, mut sources) = (std::path::Path::new(".."), Vec::new(), Vec::new());
    ["README.md", "docs"].iter().for_each(|path| read_all(&root.join(path), "md", &mut pages));
    ["engines", "examples", "job"].iter().for_each(|path| read_all(&root.join(path), "rs", &mut sources));
    let blocks = pages.iter().flat_map(|page| page.split("```rust,ignore").skip(1));
    let blocks: Vec<_> = blocks.map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let has_in_order = |source: &String| {
            let mut lines = source.lines();
            block.trim().lines().all(|wanted| lines.any(|line| line.trim() == wanted.trim()))
        };
        assert!(sources.iter().any(has_in_order), "no project has these lines:{block}");
    }
}
