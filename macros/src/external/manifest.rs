//! Finds the user's engine in their `Cargo.toml`, under whatever name they gave it.

use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use toml::de::{DeTable, DeValue};

use crate::tokens::identifier;

pub struct Dependency {
    /// `::name`
    pub path: TokenStream,
    /// Those that are written beside it. Others may follow from them, or from another crate's.
    #[allow(dead_code)]
    pub features: Vec<String>,
}

/// The message for a `kind` whose package is not a dependency. `added` is what follows `cargo add`.
pub fn missing(kind: &str, added: &str) -> String {
    format!("{kind:?} runs on your own version of it, which this package does not depend on; run `cargo add {added}`")
}

/// With no manifest to read, as under another build system, the package is taken to be there by its own name.
pub fn find(package: &str, span: Span) -> Option<Dependency> {
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let read = |folder: &Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok();
    let (name, features) = match folder.as_deref().and_then(|folder| Some((folder, read(folder)?))) {
        Some((folder, manifest)) => {
            let workspace = folder.ancestors().filter_map(read).find(|text| text.contains("[workspace"));
            declared(package, &manifest, &workspace.unwrap_or_default())?
        }
        None => (package.into(), Vec::new()),
    };
    let name = identifier(&name.replace('-', "_"), span);
    Some(Dependency { path: quote!(::#name), features })
}

fn get<'a, 'i>(value: &'a DeValue<'i>, key: &str) -> Option<&'a DeValue<'i>> {
    Some(value.get(key)?.get_ref())
}

fn entries<'a, 'i>(table: Option<&'a DeValue<'i>>) -> impl Iterator<Item = (&'a str, &'a DeValue<'i>)> {
    table.and_then(DeValue::as_table).into_iter().flatten().map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

/// The name and the features that `manifest` gives `package`.
fn declared(package: &str, manifest: &str, workspace: &str) -> Option<(String, Vec<String>)> {
    let parse = |text| DeValue::Table(DeTable::parse_recoverable(text).0.into_inner());
    let (manifest, workspace) = (parse(manifest), parse(workspace));
    let shared = get(&workspace, "workspace").and_then(|workspace| get(workspace, "dependencies"));
    let scopes = [&manifest].into_iter().chain(entries(get(&manifest, "target")).map(|(_, scope)| scope));
    let lists = scopes.flat_map(|scope| ["dependencies", "dev-dependencies"].map(|list| get(scope, list)));
    let mut found: Option<(String, Vec<String>)> = None;
    for (name, entry) in lists.flat_map(entries) {
        let inherited = get(entry, "workspace").and(shared).and_then(|shared| get(shared, name));
        let values = |key| [Some(entry), inherited].into_iter().filter_map(move |entry| get(entry?, key));
        if values("package").find_map(DeValue::as_str).unwrap_or(name) == package {
            let features = values("features").filter_map(DeValue::as_array).flatten();
            let features = features.filter_map(|feature| Some(feature.get_ref().as_str()?.to_owned()));
            found.get_or_insert_with(|| (name.into(), Vec::new())).1.extend(features);
        }
    }
    found
}

#[test]
fn finds_renamed_inherited_and_conditional_dependencies() {
    let manifest = r#"
        [dependencies]
        arrow = { package = "arrow2", version = "0.18" }
        frames = { workspace = true, features = ["lazy"] }
        [target.'cfg(unix)'.dev-dependencies]
        datafusion = "56"
    "#;
    let workspace = r#"workspace.dependencies.frames = { package = "polars", features = ["dtype-date"] }"#;
    let find = |package| declared(package, manifest, workspace);
    assert_eq!(find("polars"), Some(("frames".into(), vec!["lazy".into(), "dtype-date".into()])));
    assert_eq!(find("datafusion"), Some(("datafusion".into(), Vec::new())));
    assert_eq!(find("arrow"), None);
}
